#include <nlohmann/json.hpp>

#include "core/base/strings.h"
#include "operator/model/job_status.h"

namespace datax::k8s {
namespace {

constexpr EnumNames<PodState, 5> kPodStateNames{"Pending", "Running", "Succeeded", "Failed", "Stopped"};

std::string CamelCase(std::string_view snake_case) {
  std::string name;
  for (std::string& word : Split(snake_case, '_')) {
    if (!name.empty()) word[0] = static_cast<char>(word[0] - 'a' + 'A');
    name += word;
  }
  return name;
}

Json FormatCounters(const Counters& counters, bool with_zeros) {
  Json json = Json::object();
  for (const CounterField& field : kCounterFields) {
    if (with_zeros || counters.*field.member != 0) json[CamelCase(field.name)] = counters.*field.member;
  }
  return json;
}

Counters ParseCounters(const Json& json) {
  Counters counters;
  for (const CounterField& field : kCounterFields)
    counters.*field.member = json.value(CamelCase(field.name), int64_t{});
  return counters;
}

Json FormatPod(const PodRecord& pod) {
  Json json = {{"name", pod.name}, {"state", kPodStateNames[pod.state]}};
  if (!pod.uid.empty()) json["uid"] = pod.uid;
  if (!pod.message.empty()) json["message"] = pod.message;
  return json;
}

PodRecord ParsePodRecord(const Json& json) {
  return {json.at("name"), json.value("uid", ""), kPodStateNames.Parse(json.at("state")), json.value("message", "")};
}

Json FormatGroup(const GroupStatus& group) {
  return {{"id", group.id},
          {"channels", group.channels},
          {"tasks", group.tasks},
          {"weight", group.weight},
          {"planParts", group.plan_parts},
          {"pod", FormatPod(group.pod)},
          {"totals", FormatCounters(group.totals, false)}};
}

GroupStatus ParseGroup(const Json& json) {
  return {json.at("id"),
          json.at("channels"),
          json.at("tasks"),
          json.at("weight"),
          json.at("planParts"),
          ParsePodRecord(json.at("pod")),
          ParseCounters(json.at("totals"))};
}

// The condition that turns true when the job ends in `phase`.
Json FormatCondition(const JobStatus& status, Phase phase, int64_t generation) {
  const bool holds = status.phase == phase;
  const bool with_cause = holds && status.failure;
  return {{"type", kPhaseNames[phase]},
          {"status", holds ? "True" : "False"},
          {"reason", with_cause ? status.failure->reason : kPhaseNames[status.phase]},
          {"message", holds ? status.message : ""},
          {"lastTransitionTime", FormatTime(holds ? status.completion_time.value() : status.start_time.value())},
          {"observedGeneration", generation}};
}

std::optional<Time> ParseOptionalTime(const Json& json, std::string_view key) {
  return json.contains(key) ? std::optional(ParseTime(json[key])) : std::nullopt;
}

}  // namespace

Json FormatStatus(const JobStatus& status, int64_t generation) {
  if (!status.start_time) return Json::object();
  Json json = {{"observedGeneration", generation},
               {"phase", kPhaseNames[status.phase]},
               {"message", status.message},
               {"conditions", Json::array({FormatCondition(status, Phase::kComplete, generation),
                                           FormatCondition(status, Phase::kFailed, generation)})},
               {"startTime", FormatTime(*status.start_time)},
               {"progress", fmt::format("{}%", status.PercentDone())},
               {"totals", FormatCounters(status.Totals(), true)},
               {"rowsPerSecond", status.rows_per_second},
               {"speed", FormatCount(status.rows_per_second) + " rows/s"},
               {"coordinator", FormatPod(status.coordinator)},
               {"stage", status.stage},
               {"groups", Json::array()},
               {"earlierStages", FormatCounters(status.earlier_stages, false)}};
  for (const GroupStatus& group : status.groups) json["groups"].push_back(FormatGroup(group));
  if (status.completion_time) json["completionTime"] = FormatTime(*status.completion_time);
  if (const auto& failure = status.failure) {
    json["failure"] = {{"reason", failure->reason}, {"message", failure->message}, {"time", FormatTime(failure->time)}};
  }
  if (const auto& outline = status.outline) {
    json["stages"] = outline->stages;
    json["limits"] = {{"speed", outline->speed}, {"errorLimit", outline->error_limit}};
  }
  return json;
}

JobStatus ParseStatus(const Json& json) {
  if (json.empty()) return {};
  JobStatus status{.phase = kPhaseNames.Parse(json.at("phase")),
                   .message = json.value("message", ""),
                   .start_time = ParseTime(json.at("startTime")),
                   .completion_time = ParseOptionalTime(json, "completionTime"),
                   .coordinator = ParsePodRecord(json.at("coordinator")),
                   .stage = json.at("stage"),
                   .earlier_stages = ParseCounters(json.at("earlierStages")),
                   .rows_per_second = json.at("rowsPerSecond")};
  for (const Json& group : json.at("groups")) status.groups.push_back(ParseGroup(group));
  if (const auto failure = json.find("failure"); failure != json.end()) {
    status.failure = {failure->at("reason"), failure->at("message"), ParseTime(failure->at("time"))};
  }
  if (const auto limits = json.find("limits"); limits != json.end()) {
    status.outline = {json.at("stages"), limits->at("speed"), limits->at("errorLimit")};
  }
  return status;
}

}  // namespace datax::k8s
