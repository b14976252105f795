// The Gridder of a GPU that sorts: its kernels, the arrays of its sorted points, and their launches.
#include <bit>

#include "core/words.hpp"
#include "exec/collective.hpp"
#include "nufft/launching.hpp"
#include "nufft/locator.hpp"
#include "nufft/patch_cost.hpp"

namespace loomfft::nufft {
namespace {

using runtime::Address;
using runtime::Commands;
using runtime::Reach;

// Enough work groups that the last ones leave little of the device idle, and enough points for each to pay for its
// first and last patch.
constexpr int waves = 8;
constexpr int least_share = 64;
constexpr int usual_share = 1024;
constexpr int carry_bytes_per_point = 8;

class PatchGridder final : public Gridder {
 public:
  PatchGridder(const Workshop& workshop, const Gridding& gridding, const Limits& limits)
      : device_(workshop.device),
        gridding_(gridding),
        limits_(limits),
        pencils_(gridding),
        blocks_(ceil_div(gridding.batch, gridding.patch.vectors)),
        spreading_(staging_of(gridding, true, limits)),
        interpolating_(staging_of(gridding, false, limits)),
        table_words_(std::ssize(table_of({}, gridding))) {
    Compilations kernels(workshop, limits);
    if (gridding.may_spread()) kernels.start(spread_, spread_kernel(gridding, limits));
    if (gridding.may_interpolate()) kernels.start(interpolate_, interpolate_kernel(gridding, limits));
    kernels.start(count_, count_kernel(gridding, limits));
    kernels.start(record_, record_kernel(gridding, limits));
    kernels.start(clear_, clear_kernel(limits));
    kernels.start(place_, gridding.is_reproducible ? digit_place_kernel(limits) : place_kernel(limits));
    if (gridding.is_reproducible) kernels.start(digit_count_, digit_count_kernel(limits));
    if (gridding.patch.is_coloured) kernels.start(carry_, carry_kernel(gridding, limits));
    if (gridding.patch.is_coloured) kernels.start(sample_, sample_kernel(ir::Type::i32, limits));
    const Element counter{Element::signed_integer, word_bytes};
    scan_.emplace(device_, CollectiveProblem{CollectiveKind::exclusive_scan, Operator::add, counter, counter},
                  workshop.compile);
    kernels.finish();
  }

  [[nodiscard]] std::int64_t sorted_bytes(std::int64_t points) const override { return arrays_of({}, points).bytes; }

  [[nodiscard]] std::int64_t scratch_bytes(std::int64_t points) const override {
    return gridding_.patch.is_coloured ? most_carried(points) * carry_bytes() : 0;
  }

  [[nodiscard]] std::string describe() const override {
    const Patch& patch = gridding_.patch;
    return fmt::format(
        "  patch: {} x {} x {} cells of {}, in the registers of {} threads\n  sorted by {}{}; added {}\n",
        pencils_.depth.size, pencils_.rows.size, patch.lanes, how_many(patch.vectors, "vector"), pencils_.threads(),
        gridding_.is_reproducible ? "digits" : "counting",
        patch.chunks > 1 ? fmt::format(", in chunks of {} points", patch.chunk_points) : "",
        patch.is_coloured ? fmt::format("in {} colours", pencils_.colours()) : "with atomics");
  }

  void sort(const Coordinates& points, const AxisMaps& maps, Sorted& sorted, void* queue) const override {
    const Arrays arrays = arrays_of(sorted.memory.address(), points.count);
    device_->check(std::array{arrays.order, arrays.places, arrays.offsets}, queue);
    const runtime::Memory spare = arrays.counts.end > 0 ? runtime::Memory() : runtime::Memory(device_, counts_bytes());
    const Reach counts =
        arrays.counts.end > 0 ? arrays.counts : Reach{"counts", spare.address(), 0, counts_bytes(), word_bytes};
    device_->upload(arrays.maps.address, table_of(maps, gridding_).data(), arrays.maps.end, queue);

    const auto locate = [&](Commands& commands, const KernelPointer& kernel, std::initializer_list<Reach> results) {
      Arguments<Reach> buffers{};
      Arguments<std::int64_t> scalars{0, points.count};
      for (int axis = 0; axis < gridding_.rank; ++axis) {
        buffers.add({points.axes[axis]});
        scalars.add({points.strides[axis]});
      }
      buffers.add({arrays.maps}).add(results).add({arrays.factors}, kernel == record_ && gridding_.has_phases);
      for_items(commands, *kernel, limits_, buffers, scalars);
    };
    submit(queue, [&](Commands& commands) {
      clear(commands, counts);
      locate(commands, count_, {counts, arrays.keys[0], arrays.keys[1]});
    });
    scan(counts, arrays.scan_scratch, queue);
    if (gridding_.is_reproducible) sort_by_digits(arrays, points.count, queue);
    submit(queue, [&](Commands& commands) {
      if (!gridding_.is_reproducible) {
        for_items(commands, *place_, limits_, {arrays.keys[0], arrays.keys[1], counts, arrays.order},
                  {0, points.count});
      }
      locate(commands, record_, {arrays.order, arrays.places, arrays.offsets});
      if (sample_)
        for_items(commands, *sample_, limits_, {counts, arrays.starts},
                  {0, pencils_.colours(), pencils_.keys_of_colour()});
    });

    std::vector<std::int32_t> starts(pencils_.colours());
    sample_ ? device_->download(arrays.starts.address, starts.data(), arrays.starts.end, queue)
            : device_->synchronize(queue);
    starts.push_back(static_cast<std::int32_t>(points.count));
    for (std::size_t i = 1; i < starts.size(); ++i) sorted.runs.push_back({starts[i - 1], starts[i]});
  }

  void spread(Commands& commands, const Sorted& sorted, const Vectors& vectors) const override {
    clear(commands, grid_of(vectors));
    for (const Sorted::Run& run : sorted.runs) walk(commands, true, sorted, run, vectors);
  }

  void interpolate(Commands& commands, const Sorted& sorted, const Vectors& vectors) const override {
    walk(commands, false, sorted, {0, sorted.count}, vectors);
  }

 private:
  struct Arrays {
    Reach order;
    Reach places;
    Reach offsets;
    Reach factors;
    // For sorting only. The keys and their ranks, or two sets of keys, lie where the places will.
    std::array<Reach, 2> keys;
    Reach maps;
    Reach starts;
    Reach digit_table;
    Reach counts;  // empty if they are too many to keep
    Reach scan_scratch;
    std::int64_t bytes;
  };

  [[nodiscard]] std::int64_t counts_bytes() const { return pencils_.sorting_keys() * word_bytes; }

  [[nodiscard]] Arrays arrays_of(Address memory, std::int64_t points) const {
    Carver carve(memory);
    Arrays arrays{};
    const int real = gridding_.real_bytes();
    arrays.order = carve("the points' order", points, word_bytes);
    arrays.keys = {carve("keys", points, word_bytes), carve("ranks", points, word_bytes)};
    arrays.places = {"the points' places", arrays.keys[0].address, 0, 2 * points * word_bytes, 2 * word_bytes};
    arrays.offsets = carve("the points' offsets", points * gridding_.rank, real);
    arrays.factors = carve("the points' phases", gridding_.has_phases ? points : 0, 2 * real);
    arrays.maps = carve("maps", table_words_, word_bytes);
    arrays.starts = carve("starts", pencils_.colours(), word_bytes);
    const std::int64_t digit_counts = gridding_.is_reproducible ? digit_values * ceil_div(points, run_points) : 0;
    arrays.digit_table = carve("digits", digit_counts, word_bytes);
    const bool keeps_counts = pencils_.sorting_keys() <= points / 2;
    arrays.counts = carve("counts", keeps_counts ? pencils_.sorting_keys() : 0, word_bytes);
    arrays.scan_scratch = carve("scratch", scan_->scratch_bytes(std::max(digit_counts, pencils_.sorting_keys())), 1);
    arrays.bytes = carve.end();
    return arrays;
  }

  void submit(void* queue, const std::function<void(Commands&)>& work) const { device_->submit({queue}, work); }

  void scan(const Reach& counts, const Reach& scratch, void* queue) const {
    scan_->launch({.count = static_cast<std::uint64_t>(counts.end / word_bytes),
                   .input = {counts.address},
                   .output = {counts.address},
                   .scratch = {scratch.address, scratch.address.offset + scratch.end},
                   .submission = {queue}});
  }

  void clear(Commands& commands, Reach memory) const {
    memory.element_bytes = word_bytes;
    for_items(commands, *clear_, limits_, {memory},
              {0, ceil_div(memory.end / word_bytes, cleared_words), memory.end / word_bytes});
  }

  // Counting leaves points with one key in any order, and so the sums' last digits would vary.
  void sort_by_digits(const Arrays& arrays, std::int64_t points, void* queue) const {
    const auto bits = std::max<int>(std::bit_width(static_cast<std::uint64_t>(pencils_.sorting_keys() - 1)), 1);
    const auto passes = static_cast<int>(ceil_div(bits, digit_bits));
    const std::array orders{arrays.order, Reach{"order", arrays.offsets.address, 0, arrays.order.end, word_bytes}};
    for (int pass = 0; pass < passes; ++pass) {
      const Arguments<std::int64_t> scalars{0, ceil_div(points, run_points), points, pass * digit_bits};
      const Reach& keys = arrays.keys[pass % 2];
      submit(queue, [&](Commands& commands) {
        for_items(commands, *digit_count_, limits_, {keys, arrays.digit_table}, scalars);
      });
      scan(arrays.digit_table, arrays.scan_scratch, queue);
      const int from = (passes - pass) % 2;
      submit(queue, [&](Commands& commands) {
        for_items(commands, *place_, limits_,
                  {keys, arrays.digit_table, orders[from], arrays.keys[1 - pass % 2], orders[1 - from]}, scalars);
      });
    }
  }

  [[nodiscard]] Reach grid_of(const Vectors& vectors) const {
    return {"the fine grid", vectors.grid, 0, vectors.count * gridding_.cells() * gridding_.cell_bytes(),
            gridding_.real_bytes()};
  }

  // Of one share, and how many shares may have theirs at a time.
  [[nodiscard]] std::int64_t carry_bytes() const {
    return blocks_ * pencils_.sums() * pencils_.threads() * gridding_.real_bytes();
  }
  [[nodiscard]] std::int64_t most_carried(std::int64_t points) const {
    const std::int64_t resident = ceil_div(std::int64_t{limits_.units} * spreading_.resident_groups, blocks_);
    return std::clamp<std::int64_t>(points * carry_bytes_per_point / carry_bytes(), 1, resident);
  }

  void walk(Commands& commands, bool spreads, const Sorted& sorted, const Sorted::Run& run,
            const Vectors& vectors) const {
    const Arrays arrays = arrays_of(sorted.memory.address(), sorted.count);
    const bool carries = spreads && gridding_.patch.is_coloured;
    const int bytes = gridding_.value_bytes();
    Arguments<Reach> buffers{arrays.order, arrays.places, arrays.offsets};
    buffers.add({arrays.factors}, gridding_.has_phases)
        .add({{"the points' values", vectors.values, 0, vectors.count * sorted.count * bytes, bytes}, grid_of(vectors)})
        .add({{"scratch", vectors.scratch, 0, scratch_bytes(sorted.count), gridding_.real_bytes()}}, carries);

    const Staging& staging = spreads ? spreading_ : interpolating_;
    const int depth = pencils_.depth.size;
    const std::int64_t wanted = carries
                                    ? most_carried(sorted.count)
                                    : ceil_div(std::int64_t{waves} * limits_.units * staging.resident_groups, blocks_);
    const std::int64_t share = std::clamp<std::int64_t>(round_up(ceil_div(run.end - run.begin, wanted), staging.points),
                                                        least_share, carries ? largest_share : usual_share);
    const std::int64_t at_once =
        share * std::min(most_groups(limits_) / blocks_ / (carries ? depth : 1), carries ? wanted : INT32_MAX);
    for (std::int64_t first = run.begin; first < run.end; first += at_once) {
      const std::int64_t end = std::min(first + at_once, run.end);
      const std::int64_t groups = ceil_div(end - first, share) * blocks_;
      const std::array scalars{first, end, share, sorted.count, vectors.count};
      commands.run(spreads ? *spread_ : *interpolate_, groups, buffers, scalars);
      if (carries) commands.run(*carry_, groups * depth, buffers, scalars);
    }
  }

  std::shared_ptr<runtime::Device> device_;  // outlives the kernels
  Gridding gridding_;
  Limits limits_;
  Pencils pencils_;
  std::int64_t blocks_;
  Staging spreading_;
  Staging interpolating_;
  std::int64_t table_words_;
  std::optional<exec::Collective> scan_;
  KernelPointer clear_, count_, place_, digit_count_, record_, sample_, spread_, carry_, interpolate_;
};

}  // namespace

std::unique_ptr<const Gridder> patch_gridder(const Workshop& workshop, const Gridding& gridding, const Limits& limits) {
  return std::make_unique<PatchGridder>(workshop, gridding, limits);
}

}  // namespace loomfft::nufft
