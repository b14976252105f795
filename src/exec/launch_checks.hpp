// The arguments of a transform's launch, and the checks that they pass before anything starts.
#pragma once

#include <array>
#include <optional>

#include "core/footprint.hpp"
#include "exec/operand.hpp"
#include "plan/pass.hpp"
#include "runtime/device.hpp"

namespace loomfft::exec {

struct Launch {
  Operand input;
  Operand output;
  Operand scratch{};
  std::optional<std::int64_t> batch_count{};
  runtime::Submission submission{};
  Operand input_imaginary{};
  Operand output_imaginary{};
  // For each of Problem::arrays and then a round trip's filter, whose size is given; and for each of its scalars.
  std::array<Operand, max_extra_arrays + 1> arrays{};
  std::array<double, max_scalars> scalars{};
};

// The memory of a launch. Each reach's element_bytes is that of its array's elements, and its address is aligned to as
// many bytes, but at most 16.
struct Arrays {
  // Plane 0 is the whole array, or the real parts of a split one. Plane 1 is the imaginary parts, or has a null buffer.
  // Scratch that the caller did not give has its size, and a null buffer.
  using Planes = std::array<runtime::Reach, 2>;

  [[nodiscard]] Planes& operator[](plan::Buffer buffer) { return planes[static_cast<std::size_t>(buffer)]; }
  [[nodiscard]] const Planes& operator[](plan::Buffer buffer) const { return planes[static_cast<std::size_t>(buffer)]; }

  std::array<Planes, 3> planes{};
  // As in Launch.
  std::array<runtime::Reach, max_extra_arrays + 1> extras{};
  std::array<double, max_scalars> scalars{};
};

// The count that a launch would run with. Throws if a plan for the problem cannot.
std::int64_t checked_count(const Problem& problem, std::optional<std::int64_t> wanted);

// What the checks need to know of a launch's memory, for a checked count and arrays that are not empty.
struct Needs {
  Needs(const Problem& problem, std::int64_t count, std::int64_t scratch);

  Footprint read;
  Footprint written;
  Format input;
  Format output;
  std::int64_t scratch_bytes;
};

// It allocates nothing unless it throws.
Arrays checked_arrays(runtime::Device& device, const Problem& problem, const Needs& needs, const Launch& launch);

}  // namespace loomfft::exec
