// A figure is absent where a library has no time that counts, and so is all that derives from it.
#include "bench/figures.hpp"

#include <algorithm>
#include <cmath>

#include "bench/rig.hpp"

namespace loomfft::bench {
namespace {

Figure seconds_of(const Timing& timing) { return timing.failure.empty() ? Figure(timing.seconds) : std::nullopt; }
Figure ratio(Figure a, Figure b) { return a && b ? Figure(*a / *b) : std::nullopt; }

// Geometric, over the figures that exist.
class Mean {
 public:
  void add(Figure figure) {
    if (!figure) return;
    logs_ += std::log(*figure);
    ++count_;
  }
  [[nodiscard]] Figure value() const { return count_ > 0 ? Figure(std::exp(logs_ / count_)) : std::nullopt; }

 private:
  double logs_ = 0;
  int count_ = 0;
};

void summarise(Summary& summary, const Results& results) {
  const auto mean_of = [&](const auto& figure_of) {
    Mean mean;
    for (const Case* item : summary.cases) mean.add(figure_of(*item));
    return mean.value();
  };
  summary.microseconds = mean_of(microseconds_of);
  summary.of_fp32 = mean_of([&](const Case& item) { return share_of_fp32(item, results); });
  summary.of_plain = mean_of(share_of_plain);
  for (std::size_t k = 0; k < figures_of(*summary.cases.front()).size(); ++k) {
    summary.means.push_back(mean_of([&](const Case& item) { return figures_of(item)[k]; }));
    summary.means_with_wrong.push_back(mean_of([&](const Case& item) { return figures_of(item, true)[k]; }));
  }
  if (results.libraries.size() == 1) return;
  const auto speed_up = [](const Case* item) { return figures_of(*item).back(); };
  summary.best = std::ranges::max(summary.cases, {}, speed_up);
  summary.without_best = mean_of([&](const Case& item) { return &item == summary.best ? Figure() : speed_up(&item); });
}

}  // namespace

Figure microseconds_of(const Case& item) { return ratio(seconds_of(item.timings.front()), 1e-6); }

std::vector<Figure> figures_of(const Case& item, bool with_wrong) {
  std::vector<Figure> figures;
  figures.reserve(2 * item.timings.size());
  for (const Timing& timing : item.timings) {
    const Figure seconds = with_wrong && is_timed_but_wrong(timing) ? timing.seconds : seconds_of(timing);
    figures.push_back(ratio(seconds, item.floor_seconds));
  }
  Figure least;
  for (std::size_t j = 1; j < item.timings.size(); ++j) {
    const Figure speed_up = ratio(figures[j], figures[0]);
    figures.push_back(speed_up);
    if (speed_up && (!least || *speed_up < *least)) least = speed_up;
  }
  if (item.timings.size() > 1) figures.push_back(least);
  return figures;
}

Figure share_of_plain(const Case& item) {
  return item.plain_seconds > 0 ? ratio(seconds_of(item.timings.front()), item.plain_seconds) : std::nullopt;
}

Figure share_of_fp32(const Case& item, const Results& results) {
  const Job* job = std::get_if<Job>(&item.job);
  if (job == nullptr || job->numbers == Numbers{}) return std::nullopt;
  const auto per_item = [](const Case& one) {
    return ratio(seconds_of(one.timings.front()), static_cast<double>(std::get<Job>(one.job).batch));
  };
  for (const Case& other : results.cases) {
    const Job* twin = std::get_if<Job>(&other.job);
    if (twin != nullptr && *twin == Job{job->shape, twin->batch, job->kind} && other.suite == item.suite) {
      return ratio(per_item(item), per_item(other));
    }
  }
  return std::nullopt;
}

std::vector<Summary> summaries_of(const Results& results) {
  std::vector<Summary> summaries;
  const auto add = [&](const Case& item, const std::string& group) {
    const Numbers numbers = label_of(item.job).numbers;
    auto summary = std::find_if(summaries.begin(), summaries.end(), [&](const Summary& one) {
      return one.suite == item.suite && one.group == group && one.numbers == numbers;
    });
    if (summary == summaries.end()) summary = summaries.insert(summary, {item.suite, group, numbers});
    summary->cases.push_back(&item);
  };
  for (const Case& item : results.cases) add(item, "");
  for (const Case& item : results.cases) {
    if (!item.group.empty()) add(item, item.group);
  }
  for (Summary& summary : summaries) summarise(summary, results);
  return summaries;
}

Planning planning_ms(const Results& results) {
  const auto median_of = [&](const auto& seconds_of_plan) {
    std::vector<double> times;
    for (const Case& item : results.cases) {
      const double seconds = seconds_of_plan(item);
      if (item.timings.front().failure.empty() && seconds > 0) times.push_back(seconds * 1e3);
    }
    return times.empty() ? Figure() : median(times);
  };
  return {median_of([](const Case& item) { return item.planned_alone ? item.timings.front().plan_seconds : 0; }),
          median_of([](const Case& item) { return item.replan_seconds; }),
          median_of([](const Case& item) { return item.cached_plan_seconds; })};
}

}  // namespace loomfft::bench
