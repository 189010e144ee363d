#include <nlohmann/json.hpp>

#include "core/plan/plan.h"

namespace datax {

// Defaults are left out, since a plan may hold 100,000 tasks.
void to_json(Json& json, const Slice& slice) {
  json = Json::object();
  if (slice.data != Slice().data) json["data"] = Json::parse(slice.data);
  if (!slice.mark.empty()) json["mark"] = slice.mark;
  if (!slice.label.empty()) json["label"] = slice.label;
  if (slice.estimated_rows != 0) json["rows"] = slice.estimated_rows;
  if (slice.source != 0) json["source"] = slice.source;
  if (slice.rank != 0) json["rank"] = slice.rank;
}

void from_json(const Json& json, Slice& slice) {
  slice = {json.value("data", Json::object()).dump(),
           json.value("mark", ""),
           json.value("label", ""),
           json.value("rows", int64_t{0}),
           json.value("source", 0),
           json.value("rank", 0)};
}

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Task, id, reader, writer)

void to_json(Json& json, const Slices& slices) {
  json = {{"readers", slices.readers},
          {"writers", slices.writers},
          {"maxChannels", slices.max_channels},
          {"recorded", slices.recorded}};
}

void from_json(const Json& json, Slices& slices) {
  json.at("readers").get_to(slices.readers);
  json.at("writers").get_to(slices.writers);
  json.at("maxChannels").get_to(slices.max_channels);
  json.at("recorded").get_to(slices.recorded);
}

void to_json(Json& json, const GroupPlan& group) {
  json = {{"id", group.id}, {"channels", group.channels}, {"tasks", group.tasks}};
}

void from_json(const Json& json, GroupPlan& group) {
  json.at("id").get_to(group.id);
  json.at("channels").get_to(group.channels);
  json.at("tasks").get_to(group.tasks);
}

}  // namespace datax
