#include "platform/report/results_json.h"

#include <cmath>
#include <fstream>
#include <nlohmann/json.hpp>

namespace dtexl {
namespace {

using Json = nlohmann::ordered_json;

constexpr int results_format = 1;

/// Counts are written without a fraction.
Json number(double value) {
  constexpr double exact_limit = 0x1p53;
  const bool whole = value == std::trunc(value) && std::abs(value) <= exact_limit;
  return whole ? Json(static_cast<std::int64_t>(value)) : Json(value);
}

Json config_json(const Config& config) {
  Json json = Json::object();
  for (const ParameterEntry& entry : list_parameters(config)) {
    std::visit([&](const auto& value) { json[entry.key] = value; }, entry.value);
  }
  return json;
}

Json frames_json(const RunResult& result) {
  Json frames = Json::array();
  for (const FrameResult& frame : result.frames) {
    Json json = {{"frame", frame.frame}, {"warmup", frame.warmup}};
    for (std::size_t i = 0; i < frame.values.size(); ++i)
      json[result.totals[i].name] = number(frame.values[i]);
    frames.push_back(std::move(json));
  }
  return frames;
}

}  // namespace

std::string_view version() { return DTEXL_VERSION; }

std::string format_results(const RunPlan& plan, const RunResult& result) {
  Json json = {{"format", results_format}, {"version", version()}};
  json["workload"] = {{"name", plan.workload.name}, {"hash", plan.workload.hash}};
  json["config"] = config_json(plan.config);
  json["totals"] = Json::object();
  for (const Measure& total : result.totals) json["totals"][total.name] = number(total.value);
  json["frames"] = frames_json(result);
  json["host"] = {{"wall_seconds", result.wall_seconds}, {"cpu_seconds", result.cpu_seconds}};
  // A file's name need not be UTF-8.
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

Measures read_totals(const std::filesystem::path& file) try {
  const Json json = Json::parse(std::ifstream(file));
  Measures totals;
  for (const auto& [name, value] : json.at("totals").items()) {
    totals.push_back({.name = name, .value = value.get<double>()});
  }
  return totals;
} catch (const Json::exception& error) {
  throw InputError("{}: not the results of a run: {}", file.string(), error.what());
}

}  // namespace dtexl
