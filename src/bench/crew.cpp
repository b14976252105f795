// Works in rounds. All workers plan and check at once. Then each in turn times its cases while the others sleep, since
// even another's upload or module load would take the GPU away in the middle of a replay.
#include "bench/crew.hpp"

#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <list>

#include "bench/rig.hpp"
#include "bench/worker.hpp"

namespace loomfft::bench {
namespace {

// A round ends with a wait for its slowest plan, so it is long. But its plans are held in memory until then.
constexpr std::size_t tasks_in_a_round = 96;  // for each worker

// Under a time limit, a worker that takes longer than this over one task is taken to hang.
constexpr double patience_seconds = 60;

struct TemporaryFolder {
  TemporaryFolder() {
    if (mkdtemp(path.data()) != nullptr) return;
    throw std::system_error(errno, std::generic_category(), "cannot make the folder " + path);
  }
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path, ignored);
  }

  std::string path = std::filesystem::temp_directory_path() / "loomfft-bench-XXXXXX";
};

void time(const Worker& worker, bool warms_up, const std::function<void(const Case&)>& take) {
  worker.time(warms_up);
  for (Results answer; !(answer = worker.answer()).cases.empty();) take(answer.cases.front());
}

class Crew {
 public:
  Crew(const std::string& device, const Options& options, const Progress& progress)
      : device_(device), options_(options), progress_(progress) {}

  Results run(int jobs) {
    if (std::ranges::count(options_.suites, latency_suite, &Suite::name) > 0) time_latencies();
    if (!agenda_) {
      Hand& first = hands_.emplace_back(device_, options_);
      begin(first.worker);
      first.is_open = true;
    }
    const std::size_t size = std::min<std::size_t>(jobs, room_for_workers());
    while (!agenda().waiting.empty() && has_time()) {
      if (options_.save && agenda().finished() > 0) options_.save(agenda().results());
      while (hands_.size() < std::min(size, agenda().waiting.size())) hands_.emplace_back(device_, options_);
      prepare_round();
      time_round();
    }
    for (const Hand& hand : hands_) hand.worker.kill();
    Results results = agenda().results();
    results.notes.push_back(fmt::format("{} processes took {:.1f} s, of which {:.1f} s were for timing",
                                        std::max<std::size_t>(hands_.size(), 1), watch_.seconds(), timing_seconds_));
    return results;
  }

 private:
  struct Hand {
    Hand(const std::string& device, const Options& options) : worker(device, options, "") {}

    Worker worker;
    bool is_open = false;
    bool is_overdue = false;
    std::optional<std::size_t> task;  // that it is at
    Stopwatch watch;                  // since then
    std::deque<std::size_t> prepared;
  };

  Agenda& agenda() { return agenda_.value(); }

  // The first worker's heading is everyone's.
  void begin(const Worker& worker) {
    const Results heading = worker.answer();
    if (!agenda_) agenda_.emplace(heading, options_);
    worker.open(agenda().heading());
  }

  // Each also has a context, of about half a GiB on a GPU.
  std::size_t room_for_workers() {
    const Results& heading = agenda().heading();
    return std::max<std::int64_t>(heading.memory_bytes / mebibyte / (Rig::kept_inputs * heading.mib + 512), 1);
  }

  // Earlier rounds tell how long the timing of this one will take.
  bool has_time() {
    const double per_case = timed_cases_ > 0 ? timing_seconds_ / static_cast<double>(timed_cases_) : 0;
    return options_.seconds == 0 ||
           watch_.seconds() + per_case * static_cast<double>(prepared_cases_) < options_.seconds;
  }

  void record(const Case& item) {
    agenda().record(item);
    progress_(agenda().finished(), agenda().total());
  }

  // One process plans into an empty cache folder, and a second from it.
  void time_latencies() {
    const TemporaryFolder folder;
    std::vector<std::size_t> tasks;
    std::vector<Case> cases;
    {
      const Worker cold(device_, options_, folder.path);
      begin(cold);
      std::erase_if(agenda().waiting, [&](std::size_t task) {
        if (agenda().tasks()[task].front().suite != latency_suite) return false;
        tasks.push_back(task);
        return true;
      });
      if (tasks.empty()) return;
      std::ranges::sort(tasks);
      for (const std::size_t task : tasks) {
        cold.prepare(task);
        std::ignore = cold.answer();
      }
      time(cold, true, [&](const Case& item) { cases.push_back(item); });
    }
    const Worker cached(device_, options_, folder.path);
    begin(cached);
    auto item = cases.begin();
    for (const std::size_t task : tasks) {
      cached.plan(task);
      for (const Case& planned : cached.answer().cases) {
        item->cached_plan_seconds = planned.timings.front().plan_seconds;
        record(*item++);
      }
    }
  }

  void prepare_round() {
    std::size_t tasks_left = tasks_in_a_round * hands_.size();
    while (true) {
      std::vector<const Channel*> channels;
      std::vector<std::list<Hand>::iterator> busy;
      for (auto hand = hands_.begin(); hand != hands_.end(); ++hand) {
        if (hand->is_open && !hand->task && tasks_left > 0 && !agenda().waiting.empty() && has_time()) {
          hand_out(*hand);
          --tasks_left;
        }
        if (hand->is_open && !hand->task) continue;
        if (options_.seconds > 0 && hand->watch.seconds() > patience_seconds) {
          hand->is_overdue = true;
          hand->worker.kill();
        }
        channels.push_back(&hand->worker);
        busy.push_back(hand);
      }
      if (busy.empty()) return;
      if (const std::optional<std::size_t> ready = Channel::await(channels, 1)) hear(busy[*ready]);
    }
  }

  void hand_out(Hand& hand) {
    const std::size_t task = agenda().waiting.front();
    agenda().waiting.pop_front();
    hand.worker.prepare(task, excuses_[task]);
    hand.task = task;
    hand.watch = {};
    prepared_cases_ += agenda().tasks()[task].size();
  }

  void hear(std::list<Hand>::iterator hand) {
    if (!std::exchange(hand->is_open, true)) return begin(hand->worker);
    hand->prepared.push_back(std::exchange(hand->task, std::nullopt).value());
    try {
      std::ignore = hand->worker.answer();
    } catch (const Lost& lost) {
      dismiss(hand, hand->prepared.back(), lost);
      hands_.emplace_back(device_, options_);
    }
  }

  // Its other tasks are begun again. A peer may be at fault, so loomfft gets a second try at this one without them.
  void dismiss(std::list<Hand>::iterator hand, std::size_t task, const Lost& lost) {
    const std::string cause = hand->is_overdue ? "the libraries together took over a minute to plan and check the shape"
                                               : fmt::format("the case ended its process: {}", lost.what());
    if (agenda().heading().libraries.size() == 1 || !std::exchange(excuses_[task], cause).empty()) {
      for (const Case& item : agenda().tasks()[task]) record(failed(item, agenda().heading(), cause));
      std::erase(hand->prepared, task);
    }
    agenda().waiting.insert(agenda().waiting.begin(), hand->prepared.begin(), hand->prepared.end());
    hands_.erase(hand);
  }

  void time_round() {
    const Stopwatch watch;
    bool is_cold = true;
    for (auto next = hands_.begin(); next != hands_.end();) {
      const auto hand = next++;
      if (hand->prepared.empty()) continue;
      const std::size_t last = hand->prepared.back();
      std::size_t done = 0;  // cases of the first task
      try {
        time(hand->worker, std::exchange(is_cold, false), [&](const Case& item) {
          record(item);
          done = (done + 1) % agenda().tasks()[hand->prepared.front()].size();
          if (done == 0) hand->prepared.pop_front();
        });
      } catch (const Lost& lost) {
        dismiss(hand, hand->prepared.empty() ? last : hand->prepared.front(), lost);
      }
    }
    timing_seconds_ += watch.seconds();
    timed_cases_ += std::exchange(prepared_cases_, 0);
  }

  const std::string& device_;
  const Options& options_;
  const Progress& progress_;
  Stopwatch watch_;
  std::optional<Agenda> agenda_;
  std::list<Hand> hands_;
  std::map<std::size_t, std::string> excuses_;  // of the peers, by task
  std::size_t prepared_cases_ = 0;              // in this round
  std::size_t timed_cases_ = 0;                 // in those before it
  double timing_seconds_ = 0;
};

}  // namespace

Results run_in_processes(const std::string& device, const Options& options, int jobs, const Progress& progress) {
  return Crew(device, options, progress).run(jobs);
}

}  // namespace loomfft::bench
