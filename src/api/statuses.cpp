#include "api/statuses.hpp"

#include <algorithm>
#include <new>

#include "loomfft.hpp"
#include "loomfft_diagnostics.h"
#include "loomfft_emit.h"
#include "loomfft_nufft.h"
#include "loomfft_planning.h"

namespace loomfft::api {
namespace {

// Programs are compiled with these sizes, and check_size refuses any that is less than the library's. So before one
// grows, read_struct must give a zero-filled copy of a shorter struct, and nothing may be written beyond read_size.
static_assert(sizeof(loom_device_info) == 80 && sizeof(loom_vulkan_device) == 104);
static_assert(sizeof(loom_axis) == 88 && sizeof(loom_extra_array) == 48 && sizeof(loom_expressions) == 56);
static_assert(sizeof(loom_problem) == 80 && sizeof(loom_array_info) == 168 && sizeof(loom_launch) == 208);
static_assert(sizeof(loom_convolution_axis) == 64 && sizeof(loom_convolution_problem) == 96);
static_assert(sizeof(loom_nufft_problem) == 104 && sizeof(loom_nufft_points) == 232 && sizeof(loom_nufft_info) == 80);
static_assert(sizeof(loom_planning) == 40 && sizeof(loom_plan_info) == 40);
static_assert(sizeof(loom_collective_problem) == 32 && sizeof(loom_collective_arguments) == 176);
static_assert(sizeof(loom_fft_header) == 48 && sizeof(loom_collectives_header) == 40);
static_assert(sizeof(loom_selftest_options) == 72 && sizeof(loom_benchmark_options) == 64);
// These have no `size`, so they can never grow.
static_assert(sizeof(loom_window) == 24 && sizeof(loom_operand) == 24 && sizeof(loom_coordinates) == 32);

loom_status report(loom_status status, const char* message) noexcept {
  loom_set_last_error(message);
  return status;
}

}  // namespace

loom_status status_of_exception() noexcept {
  try {
    throw;
  } catch (const Error& error) {
    return report(static_cast<loom_status>(error.status()), error.what());
  } catch (const loom::Error& error) {
    return report(static_cast<loom_status>(error.status()), error.what());
  } catch (const std::bad_alloc&) {
    return report(LOOM_ERROR_OUT_OF_MEMORY, "the host is out of memory: free some, or transform less at once");
  } catch (const std::exception& error) {
    return report(LOOM_ERROR_INTERNAL, error.what());
  } catch (...) {
    return report(LOOM_ERROR_INTERNAL, "an unknown exception was thrown: please report this");
  }
}

std::int64_t read_bytes(std::uint64_t bytes, const char* name) {
  if (bytes >= std::uint64_t{1} << 60) {
    fail(Status::invalid_argument, "{} is {}, which is beyond any memory: it cannot be negative", name, bytes);
  }
  return static_cast<std::int64_t>(bytes);
}

void check_size(const void* bytes, std::size_t size, std::size_t known, const char* name) {
  constexpr std::size_t largest_plausible = 1024;
  if (size < known || size > largest_plausible || size % alignof(std::size_t) != 0) {
    fail(Status::invalid_argument, "{}.size is {}: set it to the struct's sizeof, which is {}", name, size, known);
  }
  const auto* first = static_cast<const char*>(bytes);
  if (std::any_of(first + known, first + size, [](char byte) { return byte != 0; })) {
    fail(Status::unsupported, "{} sets fields that loomfft {} does not have: use a later release", name,
         loom_version());
  }
}

}  // namespace loomfft::api
