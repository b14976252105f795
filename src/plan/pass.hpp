// A pass is one trip through memory: load, some steps, store. Its Remaps have dissolved into the two index maps.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "algebra/steps.hpp"

namespace loomfft::plan {

using algebra::Dim;
using algebra::Dims;
using algebra::Extents;
using algebra::Form;
using algebra::Step;

enum class Buffer { input, output, scratch };

// An element exists in memory only where index < limit. Elsewhere it loads as zero, and is not stored.
struct Bound {
  static constexpr std::int64_t launch_count = -1;  // as a limit: the batch count of the launch
  Form index;
  std::int64_t limit;
  bool operator==(const Bound&) const = default;
};

// Where a tensor lies, in elements.
struct Access {
  Buffer buffer = Buffer::input;
  std::int64_t base = 0;
  Form offset{};
  std::vector<Bound> bounds{};

  void substitute(Dim dim, const Form& value);
  bool operator==(const Access&) const = default;
};

struct Pass {
  Extents extents;
  Dims coupled;  // the dimensions that its Dfts run along, which a tile must hold whole
  Dims free;     // the others, which tiles may divide in any way
  // The free dimension whose extent is the launch's batch count. `extents` has the planned one.
  std::optional<Dim> counted;
  Access load;
  std::vector<Step> steps;  // no Remaps
  Access store;
  bool operator==(const Pass&) const = default;
};

// The fusion rule: steps make one pass if the dimensions of all their Dfts can be held side by side. `dims` and `load`
// describe the tensor before the steps, and `store` the one after. Whether a tile fits is the tiler's question.
std::optional<Pass> fuse(std::span<const Step> steps, const Extents& extents, const Dims& dims,
                         std::optional<Dim> counted, const Access& load, const Access& store);

// Whether each tile writes only places that it has itself read, so that both accesses may be to one array.
bool safe_in_place(const Pass& pass);

// How many elements an access touches, with the planned batch count.
double elements_moved(const Pass& pass, const Access& access);

// From the smallest step through memory to the largest. Dimensions that do not move come last.
Dims in_memory_order(Dims dims, const Form& offset);

}  // namespace loomfft::plan
