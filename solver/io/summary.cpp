#include "solver/io/summary.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <sstream>

#include "solver/version.hpp"

namespace halocline {
namespace {

using Json = nlohmann::ordered_json;

/// Host names and paths need not be UTF-8.
std::string to_text(const Json& json, int indent) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

/// In order of first appearance, without repeats or blanks.
Json distinct(const std::vector<std::string>& names) {
  Json list = Json::array();
  for (const std::string& name : names) {
    if (!name.empty() && !std::ranges::contains(list, Json(name))) list.push_back(name);
  }
  return list;
}

Json newest(const OutputFolder& folder, const Path& series) {
  const auto files = folder.files(series);
  return files.empty() ? Json() : Json(files.rbegin()->second.lexically_relative(folder.root()).string());
}

std::string summary_text(const OutputFolder& folder, const Summary& summary) {
  Json json{{"status", !summary.failure.empty()      ? "failed"
                       : summary.stop_reason.empty() ? "finished"
                                                     : "stopped"},
            {"step", summary.clock.step},
            {"time", summary.clock.time},
            {"ranks", summary.ranks},
            {"threads", summary.threads},
            {"device", summary.on_gpus ? "gpu" : "cpu"},
            {"fields", newest(folder, OutputFolder::fields)},
            {"checkpoint", newest(folder, OutputFolder::checkpoints)},
            {"results", Json::object()},
            {"timing",
             {{"setup_seconds", summary.setup_seconds},
              {"solve_seconds", summary.solve_seconds},
              {"ns_per_cell_step", summary.ns_per_cell_step() ? Json(*summary.ns_per_cell_step()) : Json()},
              {"warm_up", {{"steps", summary.warm_up_steps}, {"seconds", summary.warm_up_seconds}}},
              {"write_seconds", summary.write_seconds},
              {"phase_seconds", summary.phase_seconds}}},
            {"memory", {{"bytes_per_rank", summary.bytes_per_rank}}},
            {"provenance", Json::parse(summary.provenance)}};
  if (!summary.step_seconds.empty()) json["timing"]["step_seconds"] = summary.step_seconds;
  if (!summary.failure.empty()) json["error"] = summary.failure;
  if (!summary.stop_reason.empty()) json["stop_reason"] = summary.stop_reason;
  if (summary.is_steady) {
    json["steady"] = {{"reached", *summary.is_steady},
                      {"change", summary.clock.change < unlimited ? Json(summary.clock.change) : Json()}};
  }
  for (const auto& [name, value] : summary.results) {
    Json* place = &json["results"];
    std::istringstream parts(name);
    for (std::string part; std::getline(parts, part, '.');) place = &(*place)[part];
    *place = name == "iterations" || name == "statistics.samples" ? Json(static_cast<Index>(value)) : Json(value);
  }
  return to_text(json, 2) + "\n";
}

}  // namespace

std::string gather_provenance(const World& world, const Placement& placement) {
  const std::optional<SlurmJob> job = slurm_job();
  const std::string gpu = placement.gpu ? placement.gpu->name + " " + placement.gpu->uuid : "";
  std::string text = to_text({{"version", version},
                              {"commit", commit},
                              {"hosts", distinct(world.gather(placement.host))},
                              {"gpus", distinct(world.gather(gpu))},
                              {"shared_gpus", placement.binding.shared},
                              {"shared_cores", placement.shared_cores},
                              {"slurm_job", job ? Json(job->id) : Json()},
                              {"slurm_restarts", job ? job->restarts : 0}},
                             -1);
  world.broadcast(text);
  return text;
}

bool is_of_earlier_attempt(const std::string& provenance) {
  const std::optional<SlurmJob> job = slurm_job();
  const Json json = Json::parse(provenance);
  return job && json.at("slurm_job") == job->id && json.value("slurm_restarts", 0) < job->restarts;
}

void write_summary(const OutputFolder& folder, const Summary& summary) {
  replace_file(folder.summary_file(), summary_text(folder, summary));
}

void write_summary_if_first(const OutputFolder& folder, const Summary& summary) {
  create_file_if_first(folder.summary_file(), summary_text(folder, summary));
}

bool had_checkpoint(const OutputFolder& folder) {
  const Json json = Json::parse(read_file(folder.summary_file()).value_or(""), nullptr, false);
  return json.contains("checkpoint") && json.at("checkpoint").is_string();
}

std::optional<Clock> finished_clock(const OutputFolder& folder) {
  try {
    const Json json = Json::parse(read_file(folder.summary_file()).value_or(""));
    if (json.at("status") != "finished") return std::nullopt;
    const Json change = json.value("/steady/change"_json_pointer, Json());
    return Clock{.step = json.at("step"),
                 .time = json.at("time"),
                 .change = change.is_null() ? unlimited : change.get<double>()};
  } catch (const Json::exception&) {
    return std::nullopt;  // no summary, or none that says so
  }
}

}  // namespace halocline
