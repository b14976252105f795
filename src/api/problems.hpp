// Reads the parts of a caller's problem. api/handles.hpp declares the function that reads the whole.
#pragma once

#include <string>
#include <vector>

#include "api/edge.hpp"

namespace loomfft::api {

void check_rank(std::int32_t rank);
AxisKind read_kind(loom_axis_kind kind, const std::string& name);
std::vector<Axis> read_axes(const loom_axis* axes, std::int32_t rank, const char* name);
std::optional<Storage> read_storage(loom_storage storage, const std::string& name);
std::optional<Layout> read_layout(loom_layout layout, const std::string& name);
bool read_is_inverse(loom_direction direction);
bool read_is_in_place(loom_placement placement);

// fp16 between passes is scaled by a share of the factors. One outside [least, most] could carry it, or that scale
// itself, out of range. The plan then keeps the full precision.
void keep_fp16_in_range(Problem& problem, double factor, double least, double most);

// The fields that loom_problem and loom_convolution_problem both have, but for axes and expressions.
template <class Given>
Problem read_common(const Given& given) {
  Problem result{.precision = read_precision(given.precision), .in_place = read_is_in_place(given.placement)};
  result.input = {read_storage(given.input_storage, "input_storage"), read_layout(given.input_layout, "input_layout")};
  result.output = {read_storage(given.output_storage, "output_storage"),
                   read_layout(given.output_layout, "output_layout")};
  result.intermediate = read_storage(given.intermediate_storage, "intermediate_storage");
  if (result.intermediate == native_storage(result.precision)) result.intermediate.reset();
  return result;
}

}  // namespace loomfft::api
