#include "cli/cache.hpp"

#include <cstdlib>

namespace loomfft::cli {
namespace {

const char* variable(const char* name) { return std::getenv(name); }  // NOLINT(concurrency-mt-unsafe): none is ever set

std::string default_folder() {
  if (const char* named = variable("LOOMFFT_CACHE_DIR")) return named;
  const auto is_absolute = [](const char* path) { return path != nullptr && path[0] == '/'; };
  if (const char* caches = variable("XDG_CACHE_HOME"); is_absolute(caches)) return std::string(caches) + "/loomfft";
#ifdef __APPLE__
  const std::string in_home = "/Library/Caches/loomfft";
#else
  const std::string in_home = "/.cache/loomfft";
#endif
  const char* home = variable("HOME");
  return is_absolute(home) ? home + in_home : "";
}

}  // namespace

loom::Planning planning_of(const CacheArguments& arguments) {
  loom::Planning planning{.cache_folder = arguments.folder};
  if (arguments.folder.empty() && !arguments.is_off) planning.cache_folder = default_folder();
  if (!arguments.tuning_file.empty()) planning.tuning_file = arguments.tuning_file;
  return planning;
}

}  // namespace loomfft::cli
