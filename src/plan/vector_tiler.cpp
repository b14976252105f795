// Tilings for a CPU: the lanes of a vector are neighbours along one free dimension, and every butterfly works on whole
// vectors. Costs are in cycles for one vector of complex numbers, as measured on an AMD EPYC with AVX2.
#include <algorithm>
#include <cmath>

#include "core/numbers.hpp"
#include "plan/tiler.hpp"
#include "plan/vector_radices.hpp"

namespace loomfft::plan {
namespace {

using Numbers = std::vector<std::int64_t>;

constexpr double first_cache_bytes = 24 << 10;  // what a tile can count on, beside the twiddles and the data on its way
constexpr double cache_line_bytes = 64;
constexpr int narrow_vector_bytes = 32;  // a processor with wider ones has these too
constexpr double cycles_per_tile = 120;

class VectorCost {
 public:
  VectorCost(const Pass& pass, const Limits& limits, Precision precision)
      : pass_(pass), limits_(limits), lanes_(std::max(limits.vector_bytes / (needs_fp64(precision) ? 8 : 4), 1)) {
    RadixChooser chooser(limits, precision);
    for (const Phase& phase : pass.phases) {
      const auto positions = static_cast<double>(algebra::size_of(phase.coupled, pass.extents) *
                                                 algebra::size_of(phase.held, pass.extents));
      positions_.push_back(positions);
      for (const Dim dim : phase.coupled) {
        const Radices radices = chooser.best(pass.extents[dim], raders_);
        const auto is_along = [&](const Step& step) {
          const auto* dft = std::get_if<algebra::Dft>(&step);
          return dft != nullptr && dft->dim == dim;
        };
        inside_ += positions * radices.cycles * static_cast<double>(std::ranges::count_if(phase.steps, is_along));
        radices_.push_back(radices.list);
      }
      if (phase.store.buffer == Buffer::tile) inside_ += 6 * positions;
    }
    position_bytes_ = (is_twofold(precision) ? 4 : 2) * limits.vector_bytes * (pass.phases.size() > 1 ? 2 : 1);
    if (is_twofold(precision)) inside_ *= 8;
  }

  [[nodiscard]] std::int64_t lanes() const { return lanes_; }
  [[nodiscard]] const std::vector<Numbers>& radices() const { return radices_; }
  [[nodiscard]] const Raders& raders() const { return raders_; }

  // With so many lines along one of the free dimensions.
  [[nodiscard]] double cycles(std::optional<Dim> along, std::int64_t lines) const {
    const double vectors = std::ceil(static_cast<double>(lines) / static_cast<double>(lanes_));
    double tiles = 1;
    for (const Dim dim : pass_.free) {
      tiles *= static_cast<double>(ceil_div(pass_.extents[dim], dim == along ? lines : 1));
    }
    const double extent = along ? static_cast<double>(pass_.extents[*along]) : 1;
    const bool fills_vectors = lines >= lanes_ || lines * limits_.vector_bytes == lanes_ * narrow_vector_bytes;
    const double ragged = std::fmod(extent, static_cast<double>(lines)) == 0 && fills_vectors
                              ? 0
                              : 1 / std::ceil(extent / static_cast<double>(lines));

    double work = inside_ + positions_.front() * moving(pass_.load(), along, lines, ragged) +
                  positions_.back() * moving(pass_.store(), along, lines, ragged);
    for (std::size_t i = 0; i < pass_.phases.size(); ++i) {
      for (const Step& step : pass_.phases[i].steps) work += positions_[i] * multiplying(step, along);
    }
    const double bytes = vectors * static_cast<double>(pass_.line_elements() * position_bytes_);
    const double share = bytes / static_cast<double>(limits_.tile_bytes);
    const double crowding = 1 + 0.06 * std::clamp(std::log2(bytes / first_cache_bytes), 0.0, 3.0) +
                            0.6 * std::pow(share, 1.5) * (1 + 6 * share * share);
    double all = tiles * (cycles_per_tile + vectors * work * crowding);
    for (const Access* access : {&pass_.load(), &pass_.store()}) all += waiting(*access, along, lines);
    // In a chain, lines along the batch make every block so many items.
    if (along && along == pass_.counted && pass_.free.size() > 1) all *= 1.1;
    const bool is_shared = pass_.line_elements() * algebra::size_of(pass_.free, pass_.extents) >= least_shared_elements;
    const double threads = is_shared ? std::min<double>(limits_.units, tiles) : 1;
    return 150 + all / threads;
  }

 private:
  // Lanes that are neighbours in memory are moved by the butterflies, and rows are transposed. Others take single
  // reals.
  [[nodiscard]] double moving(const Access& access, std::optional<Dim> along, std::int64_t lines, double ragged) const {
    const auto filled = static_cast<double>(std::min(lines, lanes_));
    const double singly = 4 + 2.5 * filled;
    if (!along || access.moves.empty()) return singly;
    const Move& move = access.moves.front();
    const std::int64_t step = std::abs(move.offset.weight(*along));
    if (step <= access.format.reals() || (step == 2 && move.is_aligned_pair())) {
      const double whole = access.moves.size() == 1 && move.bounds.empty() && step == 2 && !access.apply ? 1.5 : 7;
      return whole + ragged * (singly - whole);
    }
    if (access.moves.size() == 1 && move.bounds.empty() && move.is_aligned_pair() && !access.apply) {
      return 4 + ragged * (singly - 4);
    }
    return row_bytes(access) >= 16 ? 7 + 3 * ragged : singly;
  }

  // What one line of a tile touches without a gap.
  [[nodiscard]] double row_bytes(const Access& access) const {
    return static_cast<double>(
        contiguous_run(access, in_memory_order(inner_dims(access), access.order), pass_.extents).bytes);
  }

  [[nodiscard]] Dims inner_dims(const Access& access) const {
    const Phase& phase = &access == &pass_.load() ? pass_.phases.front() : pass_.phases.back();
    Dims dims = phase.coupled;
    dims.insert(dims.end(), phase.held.begin(), phase.held.end());
    return dims;
  }

  [[nodiscard]] double multiplying(const Step& step, std::optional<Dim> along) const {
    if (std::holds_alternative<algebra::Dft>(step) || std::holds_alternative<algebra::Scale>(step)) return 0;
    const auto* twiddle = std::get_if<algebra::Twiddle>(&step);
    if (twiddle != nullptr) {
      const bool is_tabled = twiddle->order * limits_.vector_bytes / lanes_ * 2 <= most_twiddle_bytes;
      return (along && touches(step, *along) ? 4 : 3) + (is_tabled ? 0 : 8);
    }
    const auto* lookup = std::get_if<algebra::Lookup>(&step);
    const bool is_scattered =
        along && lookup != nullptr && lookup->table.padded == 0 && lookup->index.weight(*along) > 1;
    return is_scattered ? 6 + 2.5 * static_cast<double>(lanes_) : 5;
  }

  // For the caches beyond the first, and for memory. Each short run costs a line of its own, and in memory a miss.
  [[nodiscard]] double waiting(const Access& access, std::optional<Dim> along, std::int64_t lines) const {
    const double item_bytes = access.bytes() / static_cast<double>(pass_.planned_count());
    if (access.bytes() <= first_cache_bytes / 2) return 0;
    Dims dims = inner_dims(access);
    Extents extents = pass_.extents;
    if (along) {
      dims.push_back(*along);
      extents[*along] = std::min(lines, extents[*along]);
    }
    const auto run = static_cast<double>(contiguous_run(access, in_memory_order(dims, access.order), extents).bytes);
    const bool is_far = 2 * item_bytes > static_cast<double>(limits_.cache_bytes);
    const bool is_batch = 2 * access.bytes() > static_cast<double>(limits_.tile_bytes);
    const double touched = access.bytes() * std::max(cache_line_bytes / run, 1.0);
    const double per_run = is_far ? 50 : is_batch ? 12 : 4;
    return touched * (is_far ? 0.15 : 0.03) + access.bytes() / run * per_run;
  }

  const Pass& pass_;
  const Limits& limits_;
  std::int64_t lanes_;
  std::vector<double> positions_;  // of each phase
  std::vector<Numbers> radices_;
  Raders raders_;
  double inside_ = 0;  // the butterflies and hand-offs of one vector's lines
  std::int64_t position_bytes_;
};

}  // namespace

std::vector<Candidate> vector_tilings(const Pass& pass, const Limits& limits, Precision precision) {
  const VectorCost cost(pass, limits, precision);
  const Tiling single{.radices = cost.radices(), .lines = Numbers(pass.free.size(), 1), .rader = cost.raders()};
  std::vector<Candidate> candidates{{single, cost.cycles(std::nullopt, 1)}};
  const std::int64_t room = tile_capacity(pass, limits, precision) / pass.line_elements();
  for (std::size_t i = 0; i < pass.free.size(); ++i) {
    const Dim dim = pass.free[i];
    const std::int64_t extent = pass.extents[dim];
    for (const std::int64_t vectors : {1, 2, 3, 4, 5, 8, 16}) {
      if (vectors > 1 && (vectors > room || (vectors - 1) * cost.lanes() >= extent)) break;
      Tiling tiling = single;
      tiling.lines[i] = vectors * cost.lanes();
      if (dim != pass.counted && extent < cost.lanes()) tiling.lines[i] = extent;
      // Among equals, lanes that could serve a larger batch are better than none.
      const double cycles = cost.cycles(dim, vectors == 1 ? std::min(extent, cost.lanes()) : tiling.lines[i]) - 1;
      candidates.push_back({std::move(tiling), cycles});
    }
  }
  return candidates;
}

}  // namespace loomfft::plan
