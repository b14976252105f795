// Prints the cases and their sums as a table.
#include "bench/report.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "bench/figures.hpp"

namespace loomfft::bench {
namespace {

std::string cell(Figure figure, int decimals = 2) {
  return figure ? fmt::format("{:>11.{}f}", *figure, decimals) : fmt::format("{:>11}", "-");
}

// Where a figure is absent only because a peer was wrong, it is shown with a mark.
std::string cells(const std::vector<Figure>& figures, const std::vector<Figure>& with_wrong) {
  std::string text;
  for (std::size_t k = 0; k < figures.size(); ++k) {
    text +=
        !figures[k] && with_wrong[k] ? fmt::format("{:>11}", fmt::format("!{:.2f}", *with_wrong[k])) : cell(figures[k]);
  }
  return text;
}

bool has_windows(const Results& results) {
  return std::ranges::any_of(results.cases,
                             [](const Case& item) { return std::holds_alternative<WindowJob>(item.job); });
}

std::string column_titles(const Results& results) {
  const std::vector<Results::Name>& libraries = results.libraries;
  std::string text;
  for (const Results::Name& library : libraries) text += fmt::format("{:>11}", library.name);
  for (std::size_t j = 1; j < libraries.size(); ++j) text += fmt::format("{:>11}", "vs " + libraries[j].name);
  if (libraries.size() > 1) text += fmt::format("{:>11}", "vs faster");
  return fmt::format("{:>11}{}{:>11}{}", "us", text, "of fp32", has_windows(results) ? "   of plain" : "");
}

// A line for each failure, and one for all the cases that a library declined for one reason.
std::string failures_text(const Results& results) {
  std::string text;
  std::map<std::pair<std::string, std::string>, int> declined;
  for (const Case& item : results.cases) {
    for (std::size_t j = 0; j < item.timings.size(); ++j) {
      const Timing& timing = item.timings[j];
      const std::string& name = results.libraries[j].name;
      if (timing.declined) {
        ++declined[{name, timing.failure}];
      } else if (!timing.failure.empty()) {
        text += fmt::format("{} failed on {}: {}\n", name, job_text(item.job), timing.failure);
      }
    }
  }
  for (const auto& [cause, count] : declined) {
    text += fmt::format("{} is left out of {} of the cases: {}\n", cause.first, count, cause.second);
  }
  return text;
}

std::string cases_text(const Results& results) {
  std::size_t kind_width = 8;
  std::size_t sizes_width = 12;
  for (const Case& item : results.cases) {
    kind_width = std::max(kind_width, label_of(item.job).kind.size());
    sizes_width = std::max(sizes_width, label_of(item.job).sizes.size());
  }
  const auto start = [&](const std::string& suite, const std::string& kind, const std::string& sizes) {
    return fmt::format("{:<8}{:<{}} {:<{}} ", suite, kind, kind_width, sizes, sizes_width);
  };
  const bool shows_plain = has_windows(results);
  const std::string titles = column_titles(results);
  std::string text = fmt::format("{}{:>22}{}\n", start("suite", "kind", "shape"), "batch", titles);
  for (const Case& item : results.cases) {
    const Label label = label_of(item.job);
    text +=
        fmt::format("{}{:<13}{:>9}{}{}{}{}\n", start(item.suite, label.kind, label.sizes), numbers_text(label.numbers),
                    label.batch, cell(microseconds_of(item), 1), cells(figures_of(item), figures_of(item, true)),
                    cell(share_of_fp32(item, results)), shows_plain ? cell(share_of_plain(item)) : "");
  }

  const std::size_t width = start("", "", "").size();
  text += fmt::format("\n{:<{}}{:>22}{}\n", "geometric means", width, "cases", titles);
  for (const Summary& summary : summaries_of(results)) {
    const auto row = [&](const std::string& name, const std::string& means) {
      return fmt::format("{:<{}}{:<13}{:>9}{}{}", name, width, numbers_text(summary.numbers), summary.cases.size(),
                         cell(summary.microseconds, 1), means);
    };
    const std::string name = summary.group.empty() ? summary.suite : summary.suite + ", " + summary.group;
    text += row(name, cells(summary.means, summary.means)) + cell(summary.of_fp32);
    if (shows_plain) text += cell(summary.of_plain);
    if (summary.without_best) {
      text += fmt::format("   vs faster {:.2f} without {}", *summary.without_best, job_text(summary.best->job));
    }
    if (summary.means_with_wrong != summary.means) {
      text += "\n" + row(name + ", with those marked !", cells(summary.means_with_wrong, summary.means_with_wrong));
    }
    text += "\n";
  }
  return text;
}

std::string latency_text(const Results& results) {
  const auto scaled = [](double seconds, double scale) {
    return cell(seconds > 0 ? Figure(seconds * scale) : Figure());
  };
  std::string text;
  for (const Case& item : results.cases) {
    if (item.suite != latency_suite) continue;
    text += fmt::format("{:<24}{}{}{}", job_text(item.job), scaled(item.timings.front().plan_seconds, 1e3),
                        scaled(item.replan_seconds, 1e3), scaled(item.cached_plan_seconds, 1e3));
    for (const Timing& timing : item.timings) text += scaled(timing.launch_seconds, 1e6);
    text += "\n";
  }
  if (!text.empty()) {
    std::string titles = fmt::format("{:<24}{:>11}{:>11}{:>11}", "", "cold", "repeated", "cached");
    for (const Results::Name& library : results.libraries) titles += fmt::format("{:>11}", library.name);
    text = fmt::format("\nloomfft's plans in ms, and the host's us for one launch\n{}\n{}", titles, text);
  }
  const Planning planning = planning_ms(results);
  if (!planning.cold || !planning.repeated) return text;
  return text + fmt::format("\nloomfft's median plan: {:.3f} ms cold, {:.3f} ms repeated{}\n", *planning.cold,
                            *planning.repeated,
                            planning.cached ? fmt::format(", {:.3f} ms from a cache folder", *planning.cached) : "");
}

}  // namespace

std::string as_table(const Results& results) {
  std::string text = fmt::format("{}, {}: {} MiB of input\n", results.device, results.description, results.mib);
  for (const Results::Name& library : results.libraries) text += fmt::format("{} {}\n", library.name, library.version);
  text += "Each library's time is in floors, where 1.00 is a plain copy of the data.";
  text += results.libraries.size() > 1 ? " \"vs\" is loomfft's speed-up.\n" : "\n";
  text += "\"us\" is loomfft's time, and \"of fp32\" is that for an element over the same in fp32.\n";
  if (has_windows(results)) text += "\"of plain\" is that time over the one without the window and the power.\n";
  const auto has_mark = [](const Case& item) { return std::ranges::any_of(item.timings, is_timed_but_wrong); };
  if (std::ranges::any_of(results.cases, has_mark)) text += "! marks a peer's wrong result, which is not counted.\n";
  text += "\n" + cases_text(results);
  text += latency_text(results);
  for (const std::string& note : results.notes) text += note + "\n";
  return text + failures_text(results);
}

}  // namespace loomfft::bench
