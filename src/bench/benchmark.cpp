// Works in chunks: plans and references on all cores, then checks and timings with nothing else running.
#include "bench/benchmark.hpp"

#include <algorithm>

#include "bench/agenda.hpp"
#include "bench/station.hpp"
#include "check/host.hpp"

namespace loomfft::bench {
namespace {

// Enough tasks to keep the cores busy, but no more references than the host can compute and hold.
std::vector<Task> take_chunk(Agenda& agenda) {
  const std::size_t most = std::size_t{8} * check::core_count();
  std::int64_t room = check::available_bytes() / 2;
  std::vector<Task> chunk;
  while (!agenda.waiting.empty() && chunk.size() < most) {
    const Task& task = agenda.tasks()[agenda.waiting.front()];
    if (const Job* job = std::get_if<Job>(&task.front().job)) room -= Specimen::peak_bytes(*job);
    if (room < 0 && !chunk.empty()) break;
    chunk.push_back(task);
    agenda.waiting.pop_front();
  }
  return chunk;
}

}  // namespace

bool Results::passed() const {
  return !cases.empty() && std::ranges::all_of(cases, [](const Case& item) { return item.timings[0].failure.empty(); });
}

Results run_benchmark(const loom::Device& device, const Options& options, const Progress& progress) {
  const Stopwatch watch;
  Station station(device, options.peers);
  Agenda agenda(station.describe(options.mib), options);
  // Compilers slow one another down, so an even sample shows what a user waits.
  agenda.plan_alone(24);
  station.open(agenda.heading().mib);
  progress(agenda.finished(), agenda.total());
  const auto record = [&](const Case& item) {
    agenda.record(item);
    progress(agenda.finished(), agenda.total());
  };
  while (!agenda.waiting.empty() && (options.seconds == 0 || watch.seconds() < options.seconds)) {
    try {
      station.prepare(take_chunk(agenda), Station::Threads::all);
      station.time(true, record);
    } catch (const Fault& fault) {
      // What was measured up to here is still worth having.
      if (agenda.finished() == 0) throw;
      record(failed(fault.item, agenda.heading(), fmt::format("the run ended here: {}", fault.what())));
      break;
    }
    if (options.save && !agenda.waiting.empty()) options.save(agenda.results());
  }
  return agenda.results();
}

}  // namespace loomfft::bench
