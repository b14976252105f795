// `loomfft emit` for a header: a transform or the collectives, for the user's own kernels.
#include <memory>

#include "cli/arguments.hpp"
#include "cli/commands.hpp"
#include "cli/problems.hpp"
#include "core/error.hpp"
#include "loomfft.hpp"
#include "loomfft_emit.h"

namespace loomfft::cli {
namespace {

template <class Header>
void print_header(loom_status (*emit)(const Header*, char**), const Header& header) {
  char* text = nullptr;
  loom::detail::check(emit(&header, &text));
  const std::unique_ptr<char, void (*)(char*)> owner(text, loom_text_free);
  fmt::print("{}", text);
}

}  // namespace

void emit_header(const EmitArguments& arguments) {
  const char* prefix = arguments.prefix ? arguments.prefix->c_str() : nullptr;
  const loom_dialect dialect = LOOM_DIALECT_CUDA + number_of(arguments.dialect, dialect_names);
  if (arguments.collectives) {
    std::vector<loom_type> types;
    types.reserve(arguments.types.size());
    for (const std::string& type : arguments.types) types.push_back(LOOM_TYPE_I32 + number_of(type, type_names));
    return print_header(loom_emit_collectives,
                        {sizeof(loom_collectives_header), prefix, types.data(), static_cast<std::int32_t>(types.size()),
                         dialect, arguments.threads, arguments.subgroup});
  }
  const std::vector<std::int64_t> shape = parse_shape(arguments.plan.shape);
  if (shape.size() > 1) {
    fail(Status::invalid_argument, "SHAPE is {}, but a header transforms one axis: give its length",
         arguments.plan.shape);
  }
  const std::string& precision = arguments.plan.problem.precision;
  print_header(loom_emit_fft, {sizeof(loom_fft_header), prefix, shape.front(), dialect,
                               LOOM_FFT_LEVEL_GROUP + number_of(arguments.level, level_names),
                               precision.empty() ? LOOM_FP32 : number_of(precision, precision_names), arguments.threads,
                               arguments.subgroup, arguments.shared_bytes});
}

}  // namespace loomfft::cli
