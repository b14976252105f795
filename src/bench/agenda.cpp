// Turns suites into cases, and cases into tasks.
#include "bench/agenda.hpp"

#include <algorithm>
#include <limits>
#include <numeric>

#include "bench/fused_specimen.hpp"
#include "bench/shuffle.hpp"
#include "bench/specimen.hpp"
#include "core/error.hpp"
#include "core/numbers.hpp"

namespace loomfft::bench {
namespace {

// Narrow storage takes no more items than fp32 does, so that their times compare.
std::int64_t room_for_item(const Job& job) {
  return std::max(job.input_bytes(), job.input_reals() * bytes_of(Storage::fp32));
}

std::int64_t room_in_a_mib(Batch batch) {
  return batch == Batch::medium ? mebibyte / 16 : batch == Batch::single ? 2 * mebibyte : mebibyte;
}

// A round trip is always of one grid.
std::int64_t batch_of(const Job& job, Batch batch, std::int64_t mib) {
  const std::int64_t most = mib * room_in_a_mib(batch) / room_for_item(job);
  return job.kind == Kind::round_trip || batch == Batch::single ? std::min<std::int64_t>(most, 1) : most;
}

// Why the job cannot be timed, or nothing.
std::string obstacle_to(const Job& job, Batch batch) {
  constexpr std::int64_t largest_fp16 = 65504;
  if (job.batch == 0) return fmt::format("one item needs --mib {}", ceil_div(room_for_item(job), room_in_a_mib(batch)));
  if (job.kind == Kind::dct1 && std::ranges::min(job.shape) < 2) return "DCT-I needs extents of at least 2";
  if (job.kind == Kind::round_trip && job.numbers.storage == Storage::fp16 && job.item_elements() > largest_fp16) {
    return "its unscaled result does not fit in fp16";
  }
  return {};
}

std::vector<Job> jobs_of(const Suite& suite, const Shape& shape, const std::vector<Precision>& precisions) {
  std::vector<Job> jobs;
  for (const Kind kind : suite.kinds) {
    for (const Numbers numbers : suite.numbers) {
      if (std::ranges::count(precisions, numbers.precision) > 0) jobs.push_back({shape, 1, kind, numbers});
    }
  }
  return jobs;
}

Case case_of(const Suite& suite, const AnyJob& job) {
  return {.suite = suite.name,
          .group = suite.group,
          .job = job,
          .replays = suite.replays,
          .error_bound = std::visit([](const auto& one) { return error_bound(one); }, job),
          .planned_alone = suite.name == latency_suite};
}

// Adds to the heading's notes what it leaves out.
std::vector<Case> list_cases(const Options& options, Results& heading) {
  std::vector<Case> cases;
  std::vector<std::string> skipped;
  bool leaves_out_fp64 = false;
  int number = 0;
  const auto is_in_part = [&] { return number++ % options.parts == options.part - 1; };
  for (const Suite& suite : options.suites) {
    for (const Shape& shape : suite.shapes) {
      if (!is_in_part()) continue;
      for (Job job : jobs_of(suite, shape, options.precisions)) {
        job.batch = batch_of(job, suite.batch, heading.mib);
        if (needs_fp64(job.numbers.precision) && !heading.has_fp64) {
          leaves_out_fp64 = true;
        } else if (const std::string obstacle = obstacle_to(job, suite.batch); !obstacle.empty()) {
          skipped.push_back(fmt::format("skipped {}: {}", job_text(job), obstacle));
        } else {
          cases.push_back(case_of(suite, job));
        }
      }
    }
  }
  for (const Suite& suite : options.suites) {
    if (!suite.fused || std::ranges::count(options.precisions, Precision::fp32) == 0) continue;
    for (const AnyJob& job : suite.fused(heading.mib * mebibyte)) {
      if (is_in_part()) cases.push_back(case_of(suite, job));
    }
  }
  if (cases.empty() && skipped.empty() && leaves_out_fp64) {
    fail(Status::unsupported, "{} has no fp64: choose fp32, or another device", heading.device);
  }
  if (cases.empty()) {
    fail(Status::invalid_argument, "there is nothing to time: {}",
         skipped.empty() ? "this part has no shapes, or its suites lack this precision" : skipped.front());
  }
  if (leaves_out_fp64) skipped.emplace_back("left out fp64, which this device lacks");
  heading.notes.insert(heading.notes.end(), skipped.begin(), skipped.end());
  return cases;
}

std::string setting_text(const Results& results) {
  std::string text = fmt::format("{}, {} MiB", results.description, results.mib);
  for (const Results::Name& library : results.libraries) text += fmt::format(", {} {}", library.name, library.version);
  return text;
}

bool share_a_specimen(const Case& a, const Case& b) {
  const Job* first = std::get_if<Job>(&a.job);
  const Job* second = std::get_if<Job>(&b.job);
  return first != nullptr && second != nullptr && a.suite == b.suite && Specimen::key(*first) == Specimen::key(*second);
}

}  // namespace

Agenda::Agenda(Results heading, const Options& options) : heading_(std::move(heading)) {
  for (Case& item : list_cases(options, heading_)) slot_for(item) = item;
  for (const Results& earlier : options.earlier) {
    if (setting_text(earlier) != setting_text(heading_)) {
      fail(Status::invalid_argument, "the results to resume are of ({}), but this run is of ({}): start a new file",
           setting_text(earlier), setting_text(heading_));
    }
    for (const Case& item : earlier.cases) slot_for(item) = item;
  }
  for (const Case& item : cases_) {
    if (!item.timings.empty()) continue;
    if (tasks_.empty() || !share_a_specimen(tasks_.back().back(), item)) tasks_.emplace_back();
    tasks_.back().push_back(item);
    ++total_;
  }

  std::vector<std::size_t> order(tasks_.size());
  std::iota(order.begin(), order.end(), 0);
  if (options.seconds > 0) {
    shuffle(order, options.seed);
  } else {
    std::ranges::stable_sort(order, std::greater(),
                             [&](std::size_t i) { return elements_in(label_of(tasks_[i].front().job).shape); });
  }
  waiting.assign(order.begin(), order.end());
}

void Agenda::plan_alone(std::size_t count) {
  const std::size_t step = (total_ / count) | 1;  // odd, so that it meets both precisions
  std::size_t number = 0;
  for (Task& task : tasks_) {
    for (Case& item : task) item.planned_alone |= std::holds_alternative<Job>(item.job) && number++ % step == 0;
  }
}

void Agenda::record(const Case& item) {
  Case& slot = slot_for(item);
  if (slot.timings.empty()) ++finished_;
  slot = item;
}

Results Agenda::results() const {
  Results results = heading_;
  std::ranges::copy_if(cases_, std::back_inserter(results.cases), [](const Case& one) { return !one.timings.empty(); });
  // The floor is the best copy of the whole run.
  const auto bytes_of = [](const Case& one) { return static_cast<double>(label_of(one.job).moved_bytes); };
  double per_byte = std::numeric_limits<double>::infinity();
  for (const Case& one : results.cases) {
    if (one.floor_seconds > 0) per_byte = std::min(per_byte, one.floor_seconds / bytes_of(one));
  }
  for (Case& one : results.cases) one.floor_seconds = one.floor_seconds > 0 ? per_byte * bytes_of(one) : 0;
  if (finished_ < total_) {
    results.notes.push_back(fmt::format("{} of {} cases were not reached", total_ - finished_, cases_.size()));
  }
  return results;
}

Case& Agenda::slot_for(const Case& item) {
  const std::string key = fmt::format("{} {} {}", item.suite, job_text(item.job), label_of(item.job).batch);
  const auto [entry, is_new] = places_.try_emplace(key, cases_.size());
  if (is_new) cases_.emplace_back();
  return cases_[entry->second];
}

Case failed(Case item, const Results& heading, const std::string& failure) {
  item.timings.assign(heading.libraries.size(), {.failure = failure});
  return item;
}

}  // namespace loomfft::bench
