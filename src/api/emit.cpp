// The C interface to headers for users' kernels.
#include <array>

#include "api/edge.hpp"
#include "exec/headers.hpp"
#include "kernel/collectives_header.hpp"
#include "loomfft_emit.h"

namespace loomfft::api {
namespace {

const print::Dialect& read_dialect(loom_dialect dialect, int subgroup) {
  // By loom_dialect, with the widest subgroup that it can shuffle in.
  static constexpr std::array<std::pair<const print::Dialect*, int>, LOOM_DIALECT_HLSL> all{{{&print::cuda, 32},
                                                                                             {&print::hip, 64},
                                                                                             {&print::opencl, 128},
                                                                                             {&print::metal, 64},
                                                                                             {&print::glsl, 128},
                                                                                             {&print::hlsl, 128}}};
  if (dialect < LOOM_DIALECT_CUDA || dialect > LOOM_DIALECT_HLSL) {
    fail(Status::invalid_argument, "dialect is {}: give one of LOOM_DIALECT_*", dialect);
  }
  const auto [table, widest] = all[dialect - LOOM_DIALECT_CUDA];
  if (subgroup > widest) {
    fail(Status::invalid_argument, "subgroup_size is {}: in {}, give at most {}", subgroup, table->name, widest);
  }
  return *table;
}

plan::Embedding read_embedding(const loom_fft_header& given) {
  constexpr std::array levels{plan::Level::group, plan::Level::subgroup, plan::Level::thread};
  plan::Embedding wanted{
      .level = levels[read_choice(given.level, LOOM_FFT_LEVEL_THREAD, "level", "one of LOOM_FFT_LEVEL_*")],
      .length = given.length,
      .precision = read_precision(given.precision),
      .threads = given.threads};
  if (is_twofold(wanted.precision)) {
    fail(Status::unsupported, "precision is {}, which only plans have: a header takes fp32 or fp64",
         name_of(wanted.precision));
  }
  if (wanted.level == plan::Level::subgroup) {
    wanted.subgroup = given.subgroup_size;
  } else {
    read_choice(given.subgroup_size, 0, "subgroup_size", "zero, or the subgroup level");
  }
  if (given.shared_bytes != 0) wanted.shared_bytes = given.shared_bytes;
  return wanted;
}

std::vector<ir::Type> read_types(const loom_collectives_header& given) {
  using enum ir::Type;
  constexpr std::array all{none, boolean, i8, u8, i16, u16, i32, u32, i64, u64, f32, f64};  // by loom_type
  read_choice(given.type_count, 64, "type_count", "0 to 64");
  if (given.type_count == 0) return kernel::CollectivesRequest().types;
  std::vector<ir::Type> types;
  for (const loom_type type : std::span(&require(given.types, "types"), given.type_count)) {
    if (type < LOOM_TYPE_BOOL || type > LOOM_TYPE_FP64) {
      fail(Status::invalid_argument, "types holds {}: give LOOM_TYPE_BOOL to LOOM_TYPE_FP64", type);
    }
    types.push_back(all[type]);
  }
  return types;
}

char* owned_copy(const std::string& text) {
  char* copy = new char[text.size() + 1];
  std::memcpy(copy, text.c_str(), text.size() + 1);
  return copy;
}

}  // namespace
}  // namespace loomfft::api

using namespace loomfft;       // NOLINT(google-build-using-namespace)
using namespace loomfft::api;  // NOLINT(google-build-using-namespace)

loom_status loom_emit_fft(const loom_fft_header* header, char** text) {
  return guarded([&] {
    require(text, "text") = nullptr;
    const loom_fft_header& given = read_struct(header, "header");
    const print::Dialect& dialect = read_dialect(given.dialect, given.subgroup_size);
    const char* prefix = given.prefix != nullptr ? given.prefix : "loom_fft";
    *text = owned_copy(print::source(exec::fft_header(prefix, read_embedding(given), dialect), dialect));
  });
}

loom_status loom_emit_collectives(const loom_collectives_header* header, char** text) {
  return guarded([&] {
    require(text, "text") = nullptr;
    const loom_collectives_header& given = read_struct(header, "header");
    const print::Dialect& dialect = read_dialect(given.dialect, given.subgroup_size);
    const kernel::CollectivesRequest request{given.prefix != nullptr ? given.prefix : "loom", given.threads,
                                             given.subgroup_size, read_types(given)};
    *text = owned_copy(print::source(kernel::collectives_header(request), dialect));
  });
}

void loom_text_free(char* text) { delete[] text; }
