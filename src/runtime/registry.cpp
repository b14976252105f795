#include "runtime/registry.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>

#include "runtime/cuda/cuda.hpp"

namespace loomfft::runtime {
namespace {

struct BackEnd {
  std::string_view name;
  std::vector<int> (*ordinals)();  // the best first; throws if there are none
  std::shared_ptr<Gpu> (*open)(int);
};

// The preferred first.
constexpr std::array back_ends{BackEnd{"cuda", cuda::ordinals, cuda::open}};

struct Survey {
  std::vector<std::string> names;
  std::vector<std::string> missing;
};

const Survey& survey() {
  static const Survey& result = *new Survey([] {
    Survey found;
    for (const BackEnd& back_end : back_ends) {
      try {
        for (const int ordinal : back_end.ordinals())
          found.names.push_back(fmt::format("{}:{}", back_end.name, ordinal));
      } catch (const Error& error) {
        found.missing.push_back(fmt::format("{}: {}", back_end.name, error.what()));
      }
    }
    found.names.emplace_back("cpu");
    return found;
  }());
  return result;
}

// Naming the CPU loads no driver. It has no back end here.
std::pair<const BackEnd*, int> resolve(const std::string& name) {
  const std::size_t colon = name.find(':');
  const std::string_view kind = std::string_view(name).substr(0, colon);
  const auto* const back_end = std::ranges::find(back_ends, kind, &BackEnd::name);
  if (back_end == back_ends.end() && kind != "cpu") {
    const bool is_reserved = kind == "vulkan" || kind == "opencl" || kind == "hip" || kind == "metal";
    fail(is_reserved ? Status::no_device : Status::invalid_argument, R"(device is "{}", {}: choose "cuda" or "cpu")",
         name, is_reserved ? "a back end that this release does not have" : "which is not a device's name");
  }
  int ordinal = 0;
  if (colon != std::string::npos) {
    const char* end = name.data() + name.size();
    const auto parsed = std::from_chars(name.data() + colon + 1, end, ordinal);
    if (parsed.ec != std::errc() || parsed.ptr != end || ordinal < 0) {
      fail(Status::invalid_argument, R"(device is "{}": a number must follow the colon, as in "{}:0")", name, kind);
    }
  }
  const std::vector<int> present = kind == "cpu" ? std::vector{0} : back_end->ordinals();
  if (colon == std::string::npos) ordinal = present.front();
  if (ordinal >= std::ssize(present)) {
    fail(Status::no_device, R"(device is "{}", but the last of that kind is "{}:{}")", name, kind, present.size() - 1);
  }
  return {kind == "cpu" ? nullptr : back_end, ordinal};
}

}  // namespace

const std::vector<std::string>& device_names() { return survey().names; }

std::vector<std::string> missing_back_ends() { return survey().missing; }

std::string full_name(const std::string& name) {
  if (name.empty()) return device_names().front();
  const auto [back_end, ordinal] = resolve(name);
  return back_end == nullptr ? "cpu" : fmt::format("{}:{}", back_end->name, ordinal);
}

std::shared_ptr<Gpu> open_gpu(const std::string& name) {
  const auto [back_end, ordinal] = resolve(name);
  if (back_end == nullptr) fail(Status::invalid_argument, R"(device is "{}", which is not a GPU)", name);
  return back_end->open(ordinal);
}

}  // namespace loomfft::runtime
