// A request is a letter, a number and perhaps a text. An answer is results as JSON, or "!" and a failure.
#include "bench/worker.hpp"

#include <cstdlib>

#include "bench/report.hpp"
#include "bench/station.hpp"

namespace loomfft::bench {
namespace {

enum Request : char { to_open = 'o', to_prepare = 'p', to_time = 't', to_plan = 'c' };

std::string message_of(Request request, std::uint64_t number, const std::string& text = {}) {
  return fmt::format("{}{} {}", static_cast<char>(request), number, text);
}

Case with_plan_seconds(Case item, const loom::Device& device, const Results& heading) {
  item.timings.resize(heading.libraries.size());
  std::optional<loom::Plan> plan;
  const loom::Problem problem = problem_of(std::get<Job>(item.job));
  item.timings.front().plan_seconds = seconds_taken([&] { plan.emplace(device, problem); });
  return item;
}

void serve(const Channel& parent, const std::string& device_name, const Options& options) {
  const loom::Device device(device_name);
  Station station(device, options.peers);
  Results heading = station.describe(options.mib);
  parent.send(as_json(heading));
  std::optional<Agenda> agenda;
  bool has_buffers = false;
  while (const std::optional<std::string> message = parent.receive()) {
    const std::size_t number = std::stoull(message->substr(1));
    Results answer = heading;
    switch (message->front()) {
      case to_open:
        heading.mib = static_cast<std::int64_t>(number);
        agenda.emplace(heading, options);
        continue;
      case to_prepare:
        if (!std::exchange(has_buffers, true)) station.open(heading.mib);
        station.prepare({agenda.value().tasks().at(number)}, Station::Threads::one,
                        message->substr(message->find(' ') + 1));
        break;
      case to_time:
        station.time(number != 0, [&](const Case& item) {
          answer.cases = {item};
          parent.send(as_json(answer));
        });
        answer.cases.clear();
        break;
      default:
        for (const Case& item : agenda.value().tasks().at(number)) {
          answer.cases.push_back(with_plan_seconds(item, device, heading));
        }
    }
    parent.send(as_json(answer));
  }
}

}  // namespace

Worker::Worker(const std::string& device, const Options& options, const std::string& cache_folder)
    : Child([&](const Channel& parent) {
        try {
          setenv("LOOMFFT_CACHE_DIR", cache_folder.c_str(), 1);
          serve(parent, device, options);
        } catch (const std::exception& error) {
          parent.send(fmt::format("!{}", error.what()));
        }
      }) {}

void Worker::open(const Results& heading) const { send(message_of(to_open, heading.mib)); }
void Worker::time(bool warms_up) const { send(message_of(to_time, warms_up ? 1 : 0)); }
void Worker::plan(std::size_t task) const { send(message_of(to_plan, task)); }
void Worker::prepare(std::size_t task, const std::string& peers_excuse) const {
  send(message_of(to_prepare, task, peers_excuse));
}

Results Worker::answer() const {
  const std::optional<std::string> message = receive();
  if (!message) throw Lost("the benchmark's process crashed or was killed");
  if (message->starts_with('!')) throw Lost(message->substr(1));
  return results_in(*message);
}

}  // namespace loomfft::bench
