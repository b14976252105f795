// The C interface to plans and launches.
#include "api/handles.hpp"
#include "api/launches.hpp"
#include "api/planning.hpp"
#include "exec/preview.hpp"

using namespace loomfft;       // NOLINT(google-build-using-namespace)
using namespace loomfft::api;  // NOLINT(google-build-using-namespace)

struct loom_plan {  // NOLINT(readability-identifier-naming)
  std::shared_ptr<OpenDevice> open;
  store::PlanRequest request;
  std::shared_ptr<const exec::CompiledPlan> compiled;
  LazyText explanation{};
  LazyText source{};
};

loom_status loom_plan_create(loom_device* device, const loom_problem* problem, loom_plan** plan) {
  return guarded([&] {
    require(plan, "plan") = nullptr;
    const std::shared_ptr<OpenDevice>& open = require(device, "device").open;
    Problem wanted = read_problem(problem);
    store::PlanRequest request = store::request_for(*problem, std::move(wanted));
    auto compiled = find_or_compile(*open, request);
    *plan = new loom_plan{open, std::move(request), std::move(compiled)};
  });
}

loom_status loom_plan_export(const loom_plan* plan, void** data, uint64_t* bytes) {
  return export_bytes(data, bytes, [&] {
    const loom_plan& whole = require(plan, "plan");
    return store::export_plan(whole.request, *whole.compiled, *whole.open->device);
  });
}

loom_status loom_plan_import(loom_device* device, const void* data, uint64_t bytes, loom_plan** plan) {
  return guarded([&] {
    require(plan, "plan") = nullptr;
    const std::shared_ptr<OpenDevice>& open = require(device, "device").open;
    const auto [request, restored] = store::import_plan<loom::Problem, Problem>(
        read_data(data, bytes), open->device, [](const loom::Problem& stated) { return read_problem(stated); });
    *plan = new loom_plan{open, request, restored ? restored : find_or_compile(*open, request)};
  });
}

loom_status loom_plan_get_info(const loom_plan* plan, loom_plan_info* info) {
  return guarded([&] {
    const exec::CompiledPlan& compiled = *require(plan, "plan").compiled;
    describe_plan(compiled.plan().problem, compiled.origin, info);
  });
}

loom_status loom_plan_get_input_info(const loom_plan* plan, int64_t batch_count, loom_array_info* info) {
  return guarded([&] { describe_array(*require(plan, "plan").compiled, Side::input, batch_count, info); });
}

loom_status loom_plan_get_output_info(const loom_plan* plan, int64_t batch_count, loom_array_info* info) {
  return guarded([&] { describe_array(*require(plan, "plan").compiled, Side::output, batch_count, info); });
}

loom_status loom_plan_scratch_bytes(const loom_plan* plan, int64_t batch_count, uint64_t* bytes) {
  return guarded([&] {
    const exec::CompiledPlan& compiled = *require(plan, "plan").compiled;
    require(bytes, "bytes") = scratch_bytes(compiled, batch_count);
  });
}

loom_status loom_plan_explain(const loom_plan* plan, const char** text) {
  return guarded([&] {
    const exec::CompiledPlan& compiled = *require(plan, "plan").compiled;
    require(text, "text") = plan->explanation.get([&] { return explain(compiled.plan()); });
  });
}

loom_status loom_plan_source(const loom_plan* plan, const char** text) {
  return guarded([&] {
    const exec::CompiledPlan& compiled = *require(plan, "plan").compiled;
    require(text, "text") = plan->source.get([&] { return exec::source_of(compiled.device(), compiled.plan()); });
  });
}

void loom_plan_release(loom_plan* plan) { delete plan; }

loom_status loom_plan_launch(const loom_plan* plan, const loom_launch* launch) {
  return guarded([&] {
    const exec::CompiledPlan& compiled = *require(plan, "plan").compiled;
    const cpu::ThreadLimit limit = limit_threads(read_struct(launch, "launch"));
    if (launch_directly(compiled, *launch)) return;
    compiled.launch(read_launch(*launch, compiled.plan().problem, plan->compiled));
  });
}

loom_status loom_plan_execute(const loom_plan* plan, const void* input, void* output, void* queue) {
  const loom_launch launch{.size = sizeof launch, .input = input, .output = output, .queue = queue};
  return loom_plan_launch(plan, &launch);
}
