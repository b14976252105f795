// Sums up the cases by suite, and prints them as a table or as JSON.
#include "bench/report.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <optional>

#include "bench/rig.hpp"

namespace loomfft::bench {
namespace {

using Json = nlohmann::ordered_json;
using Figure = std::optional<double>;

Figure seconds_of(const Timing& timing) { return timing.failure.empty() ? Figure(timing.seconds) : std::nullopt; }
Figure ratio(Figure a, Figure b) { return a && b ? Figure(*a / *b) : std::nullopt; }

// The table's columns: each library's time in floors, our speed-up over each peer, and then over the faster peer.
std::vector<Figure> figures_of(const Case& item) {
  std::vector<Figure> figures;
  figures.reserve(2 * item.timings.size());
  for (const Timing& timing : item.timings) figures.push_back(ratio(seconds_of(timing), item.floor_seconds));
  Figure least;
  for (std::size_t j = 1; j < item.timings.size(); ++j) {
    const Figure speed_up = ratio(figures[j], figures[0]);
    figures.push_back(speed_up);
    if (speed_up && (!least || *speed_up < *least)) least = speed_up;
  }
  if (item.timings.size() > 1) figures.push_back(least);
  return figures;
}

struct Summary {
  std::string suite;
  Precision precision;
  int cases = 0;
  std::vector<Figure> means;  // geometric, of each column, over the cases that have that figure
};

Summary summarise(const Results& results, const std::string& suite, Precision precision) {
  Summary summary{suite, precision};
  std::vector<std::pair<double, int>> logs;
  for (const Case& item : results.cases) {
    if (item.suite != suite || item.precision() != precision) continue;
    ++summary.cases;
    const std::vector<Figure> figures = figures_of(item);
    logs.resize(figures.size());
    for (std::size_t k = 0; k < figures.size(); ++k) {
      if (figures[k]) logs[k] = {logs[k].first + std::log(*figures[k]), logs[k].second + 1};
    }
  }
  for (const auto& [sum, count] : logs)
    summary.means.push_back(count > 0 ? Figure(std::exp(sum / count)) : std::nullopt);
  return summary;
}

std::vector<Summary> summaries_of(const Results& results) {
  std::vector<Summary> summaries;
  for (const Case& item : results.cases) {
    const bool known = std::any_of(summaries.begin(), summaries.end(), [&](const Summary& summary) {
      return summary.suite == item.suite && summary.precision == item.precision();
    });
    if (!known) summaries.push_back(summarise(results, item.suite, item.precision()));
  }
  return summaries;
}

// The medians of loomfft's cold and repeated plans, in milliseconds.
std::pair<Figure, Figure> planning_ms(const Results& results) {
  std::vector<double> cold;
  std::vector<double> repeated;
  for (const Case& item : results.cases) {
    if (!item.timings.front().failure.empty()) continue;
    if (item.planned_alone) cold.push_back(item.timings.front().plan_seconds * 1e3);
    repeated.push_back(item.replan_seconds * 1e3);
  }
  if (cold.empty()) return {};
  return {median(cold), median(repeated)};
}

std::string cell(Figure figure, int decimals = 2) {
  return figure ? fmt::format("{:>11.{}f}", *figure, decimals) : fmt::format("{:>11}", "-");
}

std::string cells(const std::vector<Figure>& figures) {
  std::string text;
  for (const Figure& figure : figures) text += cell(figure);
  return text;
}

std::string column_titles(const Results& results) {
  const std::vector<Results::Name>& libraries = results.libraries;
  std::string text;
  for (const Results::Name& library : libraries) text += fmt::format("{:>11}", library.name);
  for (std::size_t j = 1; j < libraries.size(); ++j) text += fmt::format("{:>11}", "vs " + libraries[j].name);
  return libraries.size() > 1 ? text + fmt::format("{:>11}", "vs faster") : text;
}

Json json_of(Figure figure) { return figure ? Json(*figure) : Json(); }

Json json_of(const Case& item, const Results& results) {
  Json timings = Json::object();
  for (std::size_t j = 0; j < item.timings.size(); ++j) {
    const Timing& timing = item.timings[j];
    Json& entry = timings[results.libraries[j].name];
    if (!timing.failure.empty()) {
      entry["failure"] = timing.failure;
      continue;
    }
    entry = {{"us", timing.seconds * 1e6},
             {"floors", timing.seconds / item.floor_seconds},
             {"error", timing.error},
             {"scratch_bytes", timing.scratch_bytes},
             {"plan_ms", timing.plan_seconds * 1e3}};
    if (j == 0) entry.update({{"planned_alone", item.planned_alone}, {"replan_ms", item.replan_seconds * 1e3}});
  }
  return {{"suite", item.suite},
          {"kind", "c2c"},
          {"shape", item.job.shape},
          {"precision", name_of(item.precision())},
          {"batch", item.job.batch},
          {"bytes", 2 * item.job.bytes()},
          {"floor_us", item.floor_seconds * 1e6},
          {"error_bound", item.error_bound},
          {"results", timings}};
}

Json json_of(const Summary& summary, const Results& results) {
  const std::size_t count = results.libraries.size();
  Json floors = Json::object();
  Json speed_up = Json::object();
  for (std::size_t j = 0; j < count; ++j) {
    floors[results.libraries[j].name] = json_of(summary.means[j]);
    if (j > 0) speed_up[results.libraries[j].name] = json_of(summary.means[count + j - 1]);
  }
  if (count > 1) speed_up["faster"] = json_of(summary.means.back());
  return {{"suite", summary.suite},
          {"precision", name_of(summary.precision)},
          {"cases", summary.cases},
          {"floors", floors},
          {"speed_up", speed_up}};
}

}  // namespace

std::string as_table(const Results& results) {
  std::string text = fmt::format("{}, {}: {} MiB of input\n", results.device, results.description, results.mib);
  for (const Results::Name& library : results.libraries) text += fmt::format("{} {}\n", library.name, library.version);
  text += "Each library's time is in floors, where 1.00 is a plain copy of the data.";
  text += results.libraries.size() > 1 ? " \"vs\" is loomfft's speed-up.\n\n" : "\n\n";

  text += fmt::format("{:<8}{:<14}{:<4}{:>10}{:>11}{}\n", "suite", "shape", "", "batch", "us", column_titles(results));
  std::string failures;
  for (const Case& item : results.cases) {
    const std::string shape = shape_text(item.job.shape);
    text += fmt::format("{:<8}{:<14}{}{:>10}{}{}\n", item.suite, shape, name_of(item.precision()), item.job.batch,
                        cell(ratio(seconds_of(item.timings.front()), 1e-6), 1), cells(figures_of(item)));
    for (std::size_t j = 0; j < item.timings.size(); ++j) {
      if (item.timings[j].failure.empty()) continue;
      failures += fmt::format("{} failed on {} {}: {}\n", results.libraries[j].name, shape, name_of(item.precision()),
                              item.timings[j].failure);
    }
  }

  text += fmt::format("\n{:<26}{:>10}{:>11}{}\n", "geometric means", "cases", "", column_titles(results));
  for (const Summary& summary : summaries_of(results)) {
    text += fmt::format("{:<22}{}{:>10}{:>11}{}\n", summary.suite, name_of(summary.precision), summary.cases, "",
                        cells(summary.means));
  }
  if (const auto [cold, repeated] = planning_ms(results); cold && repeated) {
    text += fmt::format("\nloomfft's median plan: {:.3f} ms cold, {:.3f} ms repeated\n", *cold, *repeated);
  }
  for (const std::string& note : results.notes) text += note + "\n";
  return text + failures;
}

std::string as_json(const Results& results) {
  Json json{{"format", 1},
            {"device", {{"name", results.device}, {"description", results.description}}},
            {"mib", results.mib}};
  for (const Results::Name& library : results.libraries) json["libraries"][library.name] = library.version;
  for (const Case& item : results.cases) json["cases"].push_back(json_of(item, results));
  for (const Summary& summary : summaries_of(results)) json["suites"].push_back(json_of(summary, results));
  const auto [cold, repeated] = planning_ms(results);
  json["median_plan_ms"] = json_of(cold);
  json["median_replan_ms"] = json_of(repeated);
  json["notes"] = results.notes;
  return json.dump(1, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace loomfft::bench
