#include "plan/in_place.hpp"

#include <algorithm>
#include <cstdlib>

#include "core/lattice.hpp"

namespace loomfft::plan {
namespace {

// The bytes of an array that a tile may touch. Planes are not told apart, which errs on the safe side.
struct Territory {
  struct Run {
    std::int64_t stride;
    std::int64_t extent;
    bool operator==(const Run&) const = default;
  };
  Form start;  // over the free dimensions
  std::vector<Run> runs;
};

// A tile has all of an array's dimension, or those digits of it that are not free. Anything else is too intricate.
std::optional<Territory> territory_of(const Visit& visit, const Dims& free, const Extents& extents) {
  const auto is_free = [&](const Form::Term& term) { return algebra::contains(free, term.dim); };
  const std::int64_t bytes = bytes_of(visit.array.format.storage);
  Form start = Form::of_constant(visit.array.offset.constant() * bytes);
  std::vector<Territory::Run> runs{{1, bytes}};
  for (const auto& [dim, index] : visit.pieces.front().index) {
    const std::int64_t stride = visit.array.offset.weight(dim) * bytes;
    bool varies = false;
    bool is_divided = false;
    for (const Piece& piece : visit.pieces) {
      varies = varies || piece.index.at(dim) != index;
      is_divided = is_divided || std::ranges::any_of(piece.index.at(dim).terms(), is_free);
    }
    if (!is_divided) {
      runs.push_back({stride, extents[dim]});
      continue;
    }
    if (varies || index.smallest(extents) != 0 || index.largest(extents) + 1 != extents[dim]) return std::nullopt;
    for (const Form::Term& term : index.terms()) {
      if (term.weight < 0) return std::nullopt;
      is_free(term) ? start.add(term.dim, term.weight * stride)
                    : runs.push_back({term.weight * stride, extents[term.dim]});
    }
  }

  std::erase_if(runs, [](const Territory::Run& run) { return run.stride == 0 || run.extent == 1; });
  std::ranges::sort(runs, {}, [](const Territory::Run& run) { return std::pair(std::abs(run.stride), run.stride); });
  Territory result{start};
  for (const Territory::Run& run : runs) {
    if (!result.runs.empty() && result.runs.back().stride * result.runs.back().extent == run.stride) {
      result.runs.back().extent *= run.extent;
    } else {
      result.runs.push_back(run);
    }
  }
  return result;
}

// As the rows of a real array and of its spectrum do, which have different lengths. Let `leading` be the first free
// dimension along which two tiles differ.
bool keep_apart(const Territory& read, const Territory& written, std::optional<Dim> counted, const Extents& extents) {
  const std::vector<Form::Term>& terms = read.start.terms();
  if (terms.size() + read.runs.size() + written.runs.size() > std::size_t{2} * max_rank) return false;
  for (std::size_t leading = 0; leading < terms.size(); ++leading) {
    for (const int sign : {1, -1}) {
      Lattice differences;
      for (const Territory::Run& run : written.runs) differences.add(run.stride, 0, run.extent - 1);
      for (const Territory::Run& run : read.runs) differences.add(-run.stride, 0, run.extent - 1);
      for (std::size_t i = leading; i < terms.size(); ++i) {
        constexpr std::int64_t most_bytes = 32 * max_elements;  // of an array; one item's scratch may have more
        const std::int64_t most = terms[i].dim == counted
                                      ? std::max<std::int64_t>(most_bytes / std::abs(terms[i].weight), 1)
                                      : extents[terms[i].dim] - 1;
        if (most > 0) differences.add(sign * terms[i].weight, i == leading ? 1 : -most, most);
      }
      const bool can_differ = terms[leading].dim == counted || extents[terms[leading].dim] > 1;
      if (can_differ && differences.reaches(0) != Answer::no) return false;
    }
  }
  return true;
}

}  // namespace

bool is_safe_in_place(const Visit& load, const Visit& store, const Dims& free, std::optional<Dim> counted,
                      const Extents& extents) {
  const std::optional<Territory> read = territory_of(load, free, extents);
  const std::optional<Territory> written = territory_of(store, free, extents);
  if (!read || !written || read->start != written->start) return false;
  for (const Dim dim : free) {
    if (read->start.weight(dim) == 0 && extents[dim] > 1) return false;
  }
  return read->runs == written->runs || keep_apart(*read, *written, counted, extents);
}

}  // namespace loomfft::plan
