#include "plan/buffers.hpp"

#include <algorithm>
#include <array>
#include <numeric>

#include "core/error.hpp"

namespace loomfft::plan {
namespace {

using algebra::Dft;
using algebra::Remap;

Access caller_array(const Problem& problem, Buffer buffer, std::int64_t Axis::*stride) {
  Access access{buffer};
  for (Dim dim = 0; dim < std::ssize(problem.axes); ++dim) {
    // An axis that can only have one element may have any stride, even one that would overflow.
    const std::int64_t step = problem.axes[dim].*stride;
    const bool moves = problem.axes[dim].extent > 1 || (dim == 0 && problem.counted());
    if (moves && step > -max_elements && step < max_elements) access.offset.add(dim, step);
  }
  return access;
}

Dims outermost_first(const Dims& dims, const Form& offset, std::optional<Dim> counted) {
  Dims order = algebra::reversed(in_memory_order(dims, offset));
  std::stable_partition(order.begin(), order.end(), [&](Dim dim) { return dim == counted; });
  return order;
}

}  // namespace

Buffers::Buffers(const Problem& problem, algebra::Program program)
    : program_(std::move(program)),
      counted_(problem.counted() ? std::optional<Dim>(0) : std::nullopt),
      in_place_(problem.in_place),
      input_(caller_array(problem, Buffer::input, &Axis::input_stride)) {
  const std::vector<Step>& steps = program_.steps;
  const Access output = caller_array(problem, Buffer::output, &Axis::output_stride);
  Dims axes(program_.rank);
  std::iota(axes.begin(), axes.end(), 0);
  axes = outermost_first(axes, output.offset, counted_);

  // Undo the final merges, to find the place of each digit in the output.
  Access home = output;
  Dims home_dims = axes;
  std::ptrdiff_t merges = 0;
  for (auto step = steps.rbegin(); step != steps.rend() && std::holds_alternative<Remap>(*step); ++step, ++merges) {
    const auto& merge = std::get<Remap>(*step);
    home.substitute(merge.to.front(), Form::of_digits(merge.from, program_.extents));
    home_dims = remapped(home_dims, Remap{merge.to, merge.from});
  }

  // Of the places between two Dfts, the cut takes the last at which the tensor is smallest.
  cuts_.push_back({0, axes, std::nullopt});
  Dims dims = home_dims;
  std::optional<Cut> smallest;
  for (std::ptrdiff_t i = merges; i < std::ssize(steps) - merges; ++i) {  // as many splits come first
    const Cut here{i, dims, dims == home_dims ? std::optional(home) : std::nullopt};
    const bool after_dft = i > 0 && std::holds_alternative<Dft>(steps[i - 1]);
    if (after_dft || (smallest && item_elements(here) <= item_elements(*smallest))) smallest = here;
    if (smallest && std::holds_alternative<Dft>(steps[i])) cuts_.push_back(*smallest);
    if (const auto* remap = std::get_if<Remap>(&steps[i])) dims = remapped(dims, *remap);
  }
  cuts_.push_back({std::ssize(steps), axes, output});
}

std::int64_t Buffers::item_elements(const Cut& cut) const {
  return algebra::size_of(cut.dims, program_.extents) / (counted_ ? program_.extents[*counted_] : 1);
}

Access Buffers::in_scratch(const Cut& cut, std::int64_t base, std::int64_t item_stride) const {
  Access access{Buffer::scratch, base, Form::of_digits(cut.dims, program_.extents)};
  if (counted_) access.offset.add(*counted_, item_stride - item_elements(cut));
  return access;
}

Access Buffers::usual_place(int cut) const {
  if (cut == 0) return input_;
  return cuts_[cut].in_output.value_or(in_scratch(cuts_[cut], 0, item_elements(cuts_[cut])));
}

std::optional<Pass> Buffers::pass(const Cut& from, const Cut& to, const Access& load, const Access& store) const {
  const std::span<const Step> steps = std::span(program_.steps).subspan(from.step, to.step - from.step);
  return fuse(steps, program_.extents, from.dims, counted_, load, store);
}

std::optional<Pass> Buffers::pass(int from, int to) const {
  return pass(cuts_[from], cuts_[to], usual_place(from), usual_place(to));
}

Assignment Buffers::assign(const std::vector<int>& ends) const {
  std::vector<Cut> path{cuts_.front()};
  for (const int end : ends) path.push_back(cuts_[end]);
  if (const std::optional<Pass> first = pass(0, ends.front()); in_place_ && first && !safe_in_place(*first)) {
    if (path.size() == 2) path.push_back(path.back());
    path[1].in_output.reset();
  }

  // Scratch has two regions for each item. A pass that changes the tensor's shape there goes from one to the other.
  std::vector<int> region(path.size());
  std::array<std::int64_t, 2> region_size{};
  for (std::size_t i = 1; i < path.size(); ++i) {
    if (path[i].in_output) continue;
    if (i > 1 && !path[i - 1].in_output) region[i] = region[i - 1] ^ (path[i].dims == path[i - 1].dims ? 0 : 1);
    region_size[region[i]] = std::max(region_size[region[i]], item_elements(path[i]));
  }

  Assignment result{.scratch_per_item = region_size[0] + region_size[1]};
  Access load = input_;
  for (std::size_t i = 1; i < path.size(); ++i) {
    const Access store =
        path[i].in_output.value_or(in_scratch(path[i], region[i] * region_size[0], result.scratch_per_item));
    std::optional<Pass> fused = pass(path[i - 1], path[i], load, store);
    if (!fused) fail(Status::internal, "the steps of pass {} do not fuse", i);
    result.passes.push_back(std::move(*fused));
    load = store;
  }
  return result;
}

}  // namespace loomfft::plan
