// What the C interfaces to plans and to convolutions share of loomfft_planning.h.
#pragma once

#include "api/edge.hpp"
#include "store/planning.hpp"

namespace loomfft::api {

// From the plans that the device keeps in memory, or else by its store::Planning.
std::shared_ptr<const exec::CompiledPlan> find_or_compile(OpenDevice& open, const store::PlanRequest& request);
std::shared_ptr<const exec::CompiledConvolution> find_or_compile(OpenDevice& open,
                                                                 const store::ConvolutionRequest& request);

// Clears the two results, calls `write`, and gives the caller a copy of what that returns.
loom_status export_bytes(void** data, std::uint64_t* bytes, const std::function<std::string()>& write);
Blob read_data(const void* data, std::uint64_t bytes);

void describe_plan(const Problem& problem, const exec::Origin& origin, loom_plan_info* info);

}  // namespace loomfft::api
