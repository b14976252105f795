// Writes results as JSON, and reads them back.
#include <algorithm>
#include <nlohmann/json.hpp>

#include "bench/figures.hpp"
#include "bench/nufft.hpp"
#include "bench/report.hpp"

namespace loomfft::bench {
namespace {

using Json = nlohmann::ordered_json;

Json json_of(Figure figure) { return figure ? Json(*figure) : Json(); }

Json speed_ups(const std::vector<Figure>& figures, const Results& results) {
  const std::size_t count = results.libraries.size();
  Json json = Json::object();
  for (std::size_t j = 1; j < count; ++j) json[results.libraries[j].name] = json_of(figures[count + j - 1]);
  if (count > 1) json["faster"] = json_of(figures.back());
  return json;
}

Json json_of(const Case& item, const Results& results) {
  Json timings = Json::object();
  for (std::size_t j = 0; j < item.timings.size(); ++j) {
    const Timing& timing = item.timings[j];
    Json& entry = timings[results.libraries[j].name];
    if (!timing.failure.empty()) {
      entry["failure"] = timing.failure;
      if (timing.declined) entry["declined"] = true;
      if (is_timed_but_wrong(timing)) entry["wrong_us"] = timing.seconds * 1e6;
      continue;
    }
    entry = {{"us", timing.seconds * 1e6},
             {"floors", timing.seconds / item.floor_seconds},
             {"error", timing.error},
             {"scratch_bytes", timing.scratch_bytes},
             {"plan_ms", timing.plan_seconds * 1e3}};
    if (timing.launch_seconds > 0) entry["launch_us"] = timing.launch_seconds * 1e6;
    if (!timing.way.empty()) entry["way"] = timing.way;
    for (const auto& [way, seconds] : timing.ways) entry["us_by_way"][way] = seconds * 1e6;
    if (j == 0 && std::holds_alternative<Job>(item.job)) {
      entry.update({{"planned_alone", item.planned_alone}, {"replan_ms", item.replan_seconds * 1e3}});
      if (item.cached_plan_seconds > 0) entry["cached_plan_ms"] = item.cached_plan_seconds * 1e3;
    }
  }
  const Label label = label_of(item.job);
  Json json{{"suite", item.suite},
            {"kind", label.kind},
            {"shape", label.shape},
            {"precision", name_of(label.numbers.precision)},
            {"storage", name_of(label.numbers.storage)},
            {"batch", label.batch},
            {"bytes", label.moved_bytes},
            {"floor_us", item.floor_seconds * 1e6},
            {"error_bound", item.error_bound},
            {"results", timings},
            {"speed_up", speed_ups(figures_of(item), results)},
            {"of_fp32", json_of(share_of_fp32(item, results))},
            {"of_plain", json_of(share_of_plain(item))}};
  if (const auto* job = std::get_if<ConvolutionJob>(&item.job)) {
    json.update({{"taps", job->taps},
                 {"filters", job->channels},
                 {"padded", job->padded()},
                 {"fixed_padding", job->fixes_padding}});
  }
  if (!item.group.empty()) json["group"] = item.group;
  return json;
}

Json json_of(const Summary& summary, const Results& results) {
  Json floors = Json::object();
  for (std::size_t j = 0; j < results.libraries.size(); ++j)
    floors[results.libraries[j].name] = json_of(summary.means[j]);
  Json speed_up = speed_ups(summary.means, results);
  if (summary.best != nullptr) speed_up["faster_without_best"] = json_of(summary.without_best);
  return {{"suite", summary.suite},
          {"group", summary.group.empty() ? Json() : Json(summary.group)},
          {"precision", name_of(summary.numbers.precision)},
          {"storage", name_of(summary.numbers.storage)},
          {"cases", summary.cases.size()},
          {"us", json_of(summary.microseconds)},
          {"floors", floors},
          {"speed_up", speed_up},
          {"speed_up_with_wrong", speed_ups(summary.means_with_wrong, results)},
          {"of_fp32", json_of(summary.of_fp32)},
          {"of_plain", json_of(summary.of_plain)}};
}

template <class Enum>
Enum named(const std::string& name, Enum last) {
  for (int number = 0; number <= static_cast<int>(last); ++number) {
    if (name == name_of(static_cast<Enum>(number))) return static_cast<Enum>(number);
  }
  throw std::invalid_argument(fmt::format(R"("{}" is not known)", name));
}

Shape shape_in(const Json& json) {
  Shape shape = json.get<Shape>();
  double elements = 1;
  for (const std::int64_t extent : shape) elements *= static_cast<double>(extent);
  if (shape.empty() || std::ranges::min(shape) < 1 || elements > 0x1p48) {
    throw std::invalid_argument(json.dump() + " is not a shape");
  }
  return shape;
}

AnyJob job_in(const Json& json) {
  const std::string text = json.at("kind");
  const std::string kind = text.substr(text.find(' ') + 1);  // all of it, if it is one word
  const Numbers numbers{named(json.at("precision"), Precision::double_double),
                        named(json.at("storage"), Storage::double_double)};
  const Shape shape = shape_in(json.at("shape"));
  const std::int64_t batch = shape_in(Json::array({json.at("batch")})).front();
  if (!json.contains("taps")) {
    const Job job{shape, batch, named(kind, Kind::dst4), numbers};
    return kind == text ? AnyJob(job) : WindowJob{job};
  }
  const Shape taps = shape_in(json.at("taps"));
  if (taps.size() != shape.size()) throw std::invalid_argument("the taps do not suit the shape");
  const std::int64_t filters = shape_in(Json::array({json.at("filters")})).front();
  return ConvolutionJob{.shape = shape,
                        .taps = taps,
                        .mode = named(kind, Mode::circular),
                        .batch = batch / filters,
                        .channels = filters,
                        .format = {numbers.storage, kind == text ? Layout::interleaved : Layout::real},
                        .fixes_padding = json.at("fixed_padding")};
}

Timing timing_in(const Json& json) {
  if (json.contains("failure")) {
    return {json.at("failure"), json.value("declined", false), json.value("wrong_us", 0.0) / 1e6};
  }
  Timing timing{.seconds = json.at("us").get<double>() / 1e6,
                .error = json.at("error"),
                .scratch_bytes = json.at("scratch_bytes"),
                .plan_seconds = json.at("plan_ms").get<double>() / 1e3,
                .launch_seconds = json.value("launch_us", 0.0) / 1e6,
                .way = json.value("way", "")};
  const Json ways = json.value("us_by_way", Json::object());
  for (const auto& way : ways.items()) timing.ways.emplace_back(way.key(), way.value().get<double>() / 1e6);
  return timing;
}

Case case_in(const Json& json, const Results& results) {
  const Json& own = json.at("results").at(results.libraries.front().name);
  Case item{.suite = json.at("suite"),
            .group = json.value("group", ""),
            .job = job_in(json),
            .floor_seconds = json.at("floor_us").get<double>() / 1e6,
            .error_bound = json.at("error_bound"),
            .planned_alone = own.value("planned_alone", false),
            .replan_seconds = own.value("replan_ms", 0.0) / 1e3,
            .cached_plan_seconds = own.value("cached_plan_ms", 0.0) / 1e3};
  for (const Results::Name& name : results.libraries)
    item.timings.push_back(timing_in(json.at("results").at(name.name)));
  if (const Json& share = json.at("of_plain"); !share.is_null()) {
    item.plain_seconds = item.timings.front().seconds / share.get<double>();
  }
  return item;
}

}  // namespace

std::string as_json(const Results& results) {
  Json json{{"format", 1},
            {"device",
             {{"name", results.device},
              {"description", results.description},
              {"fp64", results.has_fp64},
              {"memory_bytes", results.memory_bytes}}},
            {"mib", results.mib}};
  for (const Results::Name& library : results.libraries) json["libraries"][library.name] = library.version;
  for (const char* list : {"cases", "suites"}) json[list] = Json::array();
  for (const Case& item : results.cases) json["cases"].push_back(json_of(item, results));
  for (const Summary& summary : summaries_of(results)) json["suites"].push_back(json_of(summary, results));
  const Planning planning = planning_ms(results);
  json["median_plan_ms"] = json_of(planning.cold);
  json["median_replan_ms"] = json_of(planning.repeated);
  json["median_cached_plan_ms"] = json_of(planning.cached);
  json["notes"] = results.notes;
  return json.dump(1, ' ', false, Json::error_handler_t::replace) + "\n";
}

std::string as_json(const NufftResults& results) {
  const auto timing_json = [](const NufftTiming& timing) {
    if (!timing.failure.empty()) return Json{{"failure", timing.failure}};
    return Json{{"tolerance", timing.tolerance},
                {"error", timing.error},
                {"seconds", timing.seconds},
                {"set_points_seconds", timing.set_points_seconds}};
  };
  Json cases = Json::array();
  for (const NufftRow& row : results.rows) {
    Json ways = Json::object();
    for (const NufftTiming& way : row.peers) ways[way.way] = timing_json(way);
    cases.push_back(
        {{"group", row.group}, {"case", describe(row.item)}, {"loomfft", timing_json(row.own)}, {"peer", ways}});
  }
  const Json json{{"format", "nufft 1"},
                  {"version", loom_version()},
                  {"device", {{"name", results.device}, {"description", results.description}}},
                  {"peer", results.peer},
                  {"cases", cases}};
  return json.dump(1, ' ', false, Json::error_handler_t::replace) + "\n";
}

Results results_in(const std::string& json) {
  const Json whole = Json::parse(json);
  if (whole.at("format") != 1) throw std::invalid_argument("format " + whole.at("format").dump() + " is not known");
  const Json& device = whole.at("device");
  Results results{.device = device.at("name"),
                  .description = device.at("description"),
                  .has_fp64 = device.at("fp64"),
                  .memory_bytes = device.at("memory_bytes"),
                  .mib = whole.at("mib"),
                  .notes = whole.at("notes").get<std::vector<std::string>>()};
  for (const auto& library : whole.at("libraries").items())
    results.libraries.push_back({library.key(), library.value()});
  if (results.libraries.empty()) throw std::invalid_argument("it names no library");
  for (const Json& item : whole.at("cases")) results.cases.push_back(case_in(item, results));
  return results;
}

}  // namespace loomfft::bench
