#include "bench/nufft.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "bench/nufft_peer.hpp"
#include "bench/timing.hpp"
#include "nufft/problem.hpp"

namespace loomfft::bench {
namespace {

using check::NufftCase;

constexpr std::uint64_t data_seed = 1;

std::vector<NufftRow> rows_for(std::int64_t points) {
  using enum loom::Precision;
  const auto item = [&](int type, int rank, double modes, loom::Precision precision, double tolerance) {
    const auto extent = std::llround(modes * std::pow(static_cast<double>(points) / usual_points, 1.0 / rank));
    NufftCase made{{.type = type, .rank = rank, .tolerance = tolerance, .precision = precision, .skips_adjoint = true},
                   points};
    if (type != 3) made.problem.modes.assign(rank, std::max<std::int64_t>(extent, 1));
    if (type == 3) std::tie(made.targets, made.reach) = std::pair(points, static_cast<double>(extent) / 2);
    return made;
  };
  std::vector<NufftRow> rows;
  for (const int type : {1, 2}) {
    for (const NufftCase& one :
         {item(type, 3, 128, fp64, 1e-12), item(type, 3, 128, fp64, 1e-6), item(type, 3, 128, fp32, 1e-5),
          item(type, 2, 1024, fp64, 1e-12), item(type, 2, 1024, fp32, 1e-5), item(type, 1, 1e6, fp64, 1e-9)}) {
      rows.push_back({"uniform", one});
    }
  }
  for (const int type : {1, 2}) {
    rows.push_back({"clustered", item(type, 3, 128, fp64, 1e-12)});
    rows.back().item.scatter = check::Scatter::clustered;
  }
  rows.push_back({"sparse", item(1, 3, 256, fp64, 1e-12)});
  for (const NufftCase& one : {item(3, 3, 64, fp64, 1e-9), item(3, 2, 512, fp32, 1e-3), item(3, 1, 1e5, fp64, 1e-9)}) {
    rows.push_back({"type 3", one});
  }
  // The peers have none of the first two, and cuFINUFFT has no adjoint.
  const NufftCase plain = item(1, 3, 128, fp64, 1e-6);
  rows.emplace_back(NufftRow{"options", plain}).item.problem.strength_layout = loom::Layout::real;
  rows.emplace_back(NufftRow{"options", plain}).item.problem.is_reproducible = true;
  rows.emplace_back(NufftRow{"options", item(1, 2, 1024, fp32, 1e-5)}).item.problem.batch_count = 4;
  for (const NufftCase& one : {item(2, 2, 1024, fp32, 1e-5), item(2, 1, 1e6, fp64, 1e-9)}) {
    rows.emplace_back(NufftRow{"options", one}).item.problem.skips_adjoint = false;
  }
  return rows;
}

class OwnPlan final : public NufftRunner {
 public:
  OwnPlan(const loom::Device& device, const loom::NufftProblem& problem) : device_(device), nufft_(device, problem) {}

  void set_points(const loom::Points& points, const loom::Points& targets) override {
    nufft_.set_points(points, targets);
  }
  void execute(void* input, void* output) override {
    if (!scratch_) scratch_.emplace(device_, nufft_.scratch_bytes());
    nufft_.launch({.input = input, .output = output, .scratch = scratch_->handle(), .scratch_bytes = scratch_->size()});
  }

 private:
  loom::Device device_;
  loom::Nufft nufft_;
  std::optional<loom::Buffer<char>> scratch_;
};

// One case's data on the device, and the sums of its last vector.
class NufftStand {
 public:
  NufftStand(const loom::Device& device, const NufftCase& item)
      : NufftStand(device, item, item.coordinates(false, data_seed), item.coordinates(true, data_seed),
                   item.values(item.starts_at_points(false), item.problem.batch_count, data_seed)) {}

  // A way that takes more than `hopeless` seconds is timed only once.
  void time(NufftTiming& timing, const std::function<std::unique_ptr<NufftRunner>()>& plan, double hopeless) {
    try {
      const std::unique_ptr<NufftRunner> runner = plan();
      const auto set_points = [&] { runner->set_points(points_.points, targets_.points); };
      set_points();
      timing.set_points_seconds = median_seconds(set_points, hopeless);
      std::vector<char> last(output_.size() / item_.problem.batch_count);
      output_.upload(last, output_.size() - last.size());
      timing.seconds = median_seconds([&] { runner->execute(input_.handle(), output_.handle()); }, hopeless);
      output_.download(last, output_.size() - last.size());
      timing.error = sums_.error_of(item_.values_in(last, !item_.starts_at_points(false)));
    } catch (const std::exception& error) {
      timing.failure = error.what();
    }
  }

 private:
  NufftStand(const loom::Device& device, const NufftCase& item, const check::PointLists& points,
             const check::PointLists& targets, const check::Complexes& input)
      : device_(device),
        item_(item),
        points_(device, item, points),
        targets_(device, item, targets),
        input_(device, item.bytes_of(input, item.starts_at_points(false))),
        output_(device, item.problem.batch_count * item.count(item.problem.type == 2) *
                            item.bytes_of({0}, item.problem.type == 2).size()),
        sums_(item, points, targets, std::span(input).last(input.size() / item.problem.batch_count), false,
              item.problem.type == 3 || item.problem.rank == 1 ? 48 : 216) {}

  // Of up to 9 runs, and of at least 3. Each is timed from the host until the device has finished.
  [[nodiscard]] double median_seconds(const std::function<void()>& work, double hopeless) const {
    std::vector<double> seconds;
    for (const Stopwatch all; seconds.size() < 3 || (seconds.size() < 9 && all.seconds() < 0.2);) {
      seconds.push_back(seconds_taken([&] {
        work();
        device_.synchronize();
      }));
      if (seconds.front() > hopeless) break;
    }
    std::ranges::sort(seconds);
    return seconds[(seconds.size() - 1) / 2];
  }

  loom::Device device_;
  NufftCase item_;
  check::PointBuffers points_;
  check::PointBuffers targets_;
  loom::Buffer<char> input_;
  loom::Buffer<char> output_;
  check::DirectSums sums_;
};

double total_of(const NufftTiming& timing) { return timing.seconds + timing.set_points_seconds; }

// Null if none worked.
const NufftTiming* fastest(const NufftRow& row, bool with_points) {
  const NufftTiming* best = nullptr;
  for (const NufftTiming& way : row.peers) {
    if (!way.failure.empty()) continue;
    if (best == nullptr || (with_points ? total_of(way) < total_of(*best) : way.seconds < best->seconds)) best = &way;
  }
  return best;
}

// A tolerance means more to us than to the peers, so ours starts looser, and is tightened until our error is no larger.
void measure(const loom::Device& device, const NufftPeer* peer, NufftRow& row) {
  loom::NufftProblem problem = row.item.problem;
  NufftStand stand(device, row.item);
  const bool has_peer = peer != nullptr && !row.item.is_real(true) && !problem.is_reproducible;
  for (const NufftPeer::Way& way : has_peer ? peer->ways(problem) : std::vector<NufftPeer::Way>()) {
    const NufftTiming* best = fastest(row, true);
    const double hopeless = best != nullptr ? 0.05 + 3 * total_of(*best) : INFINITY;
    // FINUFFT refuses a tolerance that its rounding puts out of reach. It then gets an easier task than ours.
    NufftTiming timing;
    loom::NufftProblem easier = problem;
    for (int attempt = 0; attempt == 0 || (attempt < 4 && !timing.failure.empty()); ++attempt, easier.tolerance *= 4) {
      timing = {.way = way.name, .tolerance = easier.tolerance};
      stand.time(
          timing, [&] { return peer->plan(easier, way); }, hopeless);
    }
    if (timing.failure.empty() && !(timing.error < 1e-2))
      timing.failure = fmt::format("wrong result: the error is {:.3g}", timing.error);
    row.peers.push_back(timing);
  }
  const NufftTiming* rival = fastest(row, false);
  if (rival != nullptr) problem.tolerance *= 4;
  do {
    row.own = {.way = "loomfft", .tolerance = problem.tolerance};
    stand.time(
        row.own, [&] { return std::make_unique<OwnPlan>(device, problem); }, INFINITY);
    if (row.own.failure.empty()) row.own.failure = verdict_on(row.own.error, 2 * problem.tolerance, false);
    problem.tolerance /= 2;
  } while (row.own.failure.empty() && rival != nullptr && row.own.error > rival->error &&
           problem.tolerance >= nufft::least_tolerance(static_cast<Precision>(problem.precision)));
}

}  // namespace

bool NufftResults::passed() const {
  return !rows.empty() && std::ranges::all_of(rows, [](const NufftRow& row) { return row.own.failure.empty(); });
}

NufftResults run_nuffts(const loom::Device& device, const NufftOptions& options, const check::Progress& progress) {
  std::optional<NufftPeer> peer;
  if (!options.peer_path.empty()) peer.emplace(options.peer_path, device);
  std::vector<NufftRow> rows = rows_for(options.points);
  int number = 0;
  std::erase_if(rows, [&](const NufftRow& row) {
    const bool is_wanted = options.precision.value_or(row.item.problem.precision) == row.item.problem.precision;
    return !is_wanted || (!row.item.is_single() && device.info().has_fp64 == 0) ||
           number++ % options.parts != options.part - 1;
  });
  NufftResults results{device.name(), device.description(), peer ? peer->name() : ""};
  for (NufftRow& row : rows) {
    measure(device, peer ? &*peer : nullptr, row);
    results.rows.push_back(row);
    if (options.save) options.save(results);
    progress(results.rows.size(), rows.size());
  }
  return results;
}

std::string as_table(const NufftResults& results) {
  std::string text =
      fmt::format("loomfft {} on {}, {}\nMilliseconds for one execution and for setting the points, and the error.\n",
                  loom_version(), results.device, results.description);
  const auto line = [&](std::string name, const NufftTiming& timing, const NufftRow& row) {
    if (!timing.failure.empty()) return fmt::format("  {:<32}FAILED: {}", name, timing.failure);
    if (timing.tolerance != row.item.problem.tolerance) name += fmt::format(" at {:g}", timing.tolerance);
    return fmt::format("  {:<32}{:>10.3f}{:>10.3f}{:>10.1e}", name, timing.seconds * 1e3,
                       timing.set_points_seconds * 1e3, timing.error);
  };
  std::map<std::string, std::vector<double>> speedups;
  for (const NufftRow& row : results.rows) {
    text += fmt::format("\n{}\n{}", describe(row.item), line("loomfft", row.own, row));
    if (const NufftTiming* rival = fastest(row, false); rival != nullptr && row.own.failure.empty()) {
      speedups[row.group].push_back(rival->seconds / row.own.seconds);
      text += fmt::format("  {:.2f} times as fast, and {:.2f} with the points{}", speedups[row.group].back(),
                          total_of(*fastest(row, true)) / total_of(row.own),
                          row.own.error > rival->error ? ", but less exact" : "");
    }
    text += '\n';
    for (const NufftTiming& way : row.peers) text += line(results.peer + ", " + way.way, way, row) + '\n';
  }
  if (!speedups.empty()) text += "\nGeometric means of the speed-ups:\n";
  for (const auto& [group, ratios] : speedups) {
    double sum = 0;
    for (const double ratio : ratios) sum += std::log(ratio);
    text += fmt::format("  {:<12}{:>6.2f} over {} cases\n", group, std::exp(sum / static_cast<double>(ratios.size())),
                        ratios.size());
  }
  return text;
}

}  // namespace loomfft::bench
