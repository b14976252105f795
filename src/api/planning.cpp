// Where an open device gets its plans, and the C interface to the cache folder, to tuning, and to kernels as bytes.
#include "api/planning.hpp"

#include <cstdlib>

namespace loomfft::api {
namespace {

loom::Planning read_planning(const loom_planning* planning) {
  const loom_planning& given = read_struct(planning, "planning");
  const auto path = [](const char* text) { return text != nullptr ? std::optional<std::string>(text) : std::nullopt; };
  read_bytes(given.cache_bytes, "cache_bytes");
  return {path(given.cache_folder), given.cache_bytes, path(given.tuning_file),
          loom::Measuring{read_choice(given.measuring, LOOM_MEASURE_ALWAYS, "measuring", "one of LOOM_MEASURE_*")},
          read_choice(given.candidates, LOOM_MAX_CANDIDATES, "candidates", "1 to LOOM_MAX_CANDIDATES, or zero")};
}

}  // namespace

OpenDevice::OpenDevice(const std::shared_ptr<runtime::Device>& opened) : OpenDevice(opened, {}) {}

OpenDevice::OpenDevice(const std::shared_ptr<runtime::Device>& opened, const loom::Planning& options)
    : device(opened), planning(std::make_shared<store::Planning>(opened, options)) {}

std::shared_ptr<const exec::CompiledPlan> find_or_compile(OpenDevice& open, const store::PlanRequest& request) {
  const auto compile = [&] { return making_room(open, [&] { return open.planning->compile(request); }); };
  return open.plans.get(request.wanted, compile, std::mem_fn(&exec::CompiledPlan::table_bytes));
}

std::shared_ptr<const exec::CompiledConvolution> find_or_compile(OpenDevice& open,
                                                                 const store::ConvolutionRequest& request) {
  const auto compile = [&] { return making_room(open, [&] { return open.planning->compile(request); }); };
  const auto table_bytes = [](const exec::CompiledConvolution& compiled) {
    return compiled.round_trip().table_bytes() + (compiled.filter() != nullptr ? compiled.filter()->table_bytes() : 0);
  };
  return open.convolutions.get(request.wanted, compile, table_bytes);
}

loom_status export_bytes(void** data, std::uint64_t* bytes, const std::function<std::string()>& write) {
  return guarded([&] {
    require(data, "data") = nullptr;
    require(bytes, "bytes") = 0;
    const std::string written = write();
    *data = std::malloc(written.size());
    if (*data == nullptr) throw std::bad_alloc();
    *bytes = written.copy(static_cast<char*>(*data), written.size());
  });
}

Blob read_data(const void* data, std::uint64_t bytes) {
  if (bytes == 0) return {};
  return Blob(std::string(&require(static_cast<const char*>(data), "data"), read_bytes(bytes, "bytes")));
}

void describe_plan(const Problem& problem, const exec::Origin& origin, loom_plan_info* info) {
  *info = {.size = read_size(info, "info"),
           .placement = problem.in_place ? LOOM_IN_PLACE : LOOM_OUT_OF_PLACE,
           .needs_filter = problem.round_trip && !problem.round_trip->filter_varies.empty() ? 1 : 0,
           .is_restored = origin.is_restored ? 1 : 0,
           .is_tuned = origin.is_tuned ? 1 : 0,
           .seconds = origin.seconds,
           .untuned_seconds = origin.untuned_seconds};
}

}  // namespace loomfft::api

using namespace loomfft;       // NOLINT(google-build-using-namespace)
using namespace loomfft::api;  // NOLINT(google-build-using-namespace)

loom_status loom_device_with_planning(const loom_device* device, const loom_planning* planning, loom_device** result) {
  return guarded([&] {
    require(result, "result") = nullptr;
    const std::shared_ptr<OpenDevice>& given = require(device, "device").open;
    const auto open = std::make_shared<OpenDevice>(given->device, read_planning(planning));
    open->original = given->original ? given->original : given;
    *result = new loom_device{open};
  });
}

loom_status loom_device_export_kernels(const loom_device* device, void** data, uint64_t* bytes) {
  return export_bytes(data, bytes, [&] { return store::export_kernels(*require(device, "device").open->device); });
}

loom_status loom_device_import_kernels(loom_device* device, const void* data, uint64_t bytes, uint64_t* count) {
  return guarded([&] {
    const std::size_t taken = store::import_kernels(read_data(data, bytes), *require(device, "device").open->device);
    if (count != nullptr) *count = taken;
  });
}

void loom_export_free(void* data) { std::free(data); }
