#include "runtime/streams/compiler.hpp"

#include <cstdlib>

#include "core/cache.hpp"
#include "core/error.hpp"

namespace loomfft::runtime::streams {

Compiler::Compiler(const Library& library, std::string prefix, std::string name)
    : library_(library), prefix_(std::move(prefix)), name_(std::move(name)) {
  int (*get_version)(int*, int*) = nullptr;
  library.bind(get_version, (prefix_ + "Version").c_str());
  library.bind(get_error_string_, (prefix_ + "GetErrorString").c_str());
  library.bind(create_program_, (prefix_ + "CreateProgram").c_str());
  library.bind(destroy_program_, (prefix_ + "DestroyProgram").c_str());
  library.bind(compile_program_, (prefix_ + "CompileProgram").c_str());
  get_version(&major, &minor);
}

void Compiler::check(int result, const std::string& log) const {
  constexpr int lacks_memory = 1;  // not the number that the driver gives it
  if (result == 0) return;
  fail(result == lacks_memory ? Status::out_of_memory : Status::device, "{} {}.{} failed ({}){}{:.2000}", name_, major,
       minor, get_error_string_(result), log.empty() ? "" : ": ", log);
}

std::string Compiler::fetch(void* program, const char* output) const {
  int (*get_size)(void*, std::size_t*) = nullptr;
  int (*get)(void*, char*) = nullptr;
  library_.bind(get_size, fmt::format("{}Get{}Size", prefix_, output).c_str());
  library_.bind(get, fmt::format("{}Get{}", prefix_, output).c_str());
  std::size_t size = 0;
  check(get_size(program, &size));
  std::string bytes(size, '\0');
  if (size > 0) check(get(program, bytes.data()));
  return bytes;
}

Binary Compiler::compile(const std::string& source, const char* file, std::span<const char* const> options,
                         const char* output) const {
  void* program = nullptr;
  check(create_program_(&program, source.c_str(), file, 0, nullptr, nullptr));
  const std::unique_ptr<void*, int (*)(void**)> owner(&program, destroy_program_);
  const int result = compile_program_(program, static_cast<int>(options.size()), options.data());
  // NOLINTNEXTLINE(readability-redundant-string-cstr): drops the final zero
  const std::string log = fetch(program, "ProgramLog").c_str();
  check(result, log);
  return {fetch(program, output), log};
}

std::string identify(const std::vector<std::string>& candidates, const std::function<const Compiler&()>& load) {
  if (std::optional<std::string> file = Library::identify(candidates)) return *file;
  const Compiler& compiler = load();
  return fmt::format("version {}.{}", compiler.major, compiler.minor);
}

std::shared_ptr<const Binary> compile_once(const std::string& target, const std::string& source,
                                           const std::function<Binary()>& compile) {
  static auto& binaries = *new Cache<std::pair<std::string, std::string>, Binary>(1024, 64 << 20);
  return binaries.get(
      {target, source}, [&] { return std::make_shared<const Binary>(compile()); },
      [&](const Binary& binary) { return std::ssize(binary.image) + std::ssize(source); });
}

std::string environment(const char* name) {
  const char* value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): we never set any
  return value != nullptr ? value : "";
}

}  // namespace loomfft::runtime::streams
