#include "runner/cli/plugin_uses.h"

#include <nlohmann/json.hpp>

#include "core/base/strings.h"

namespace datax {
namespace {

std::string LiteralText(const Settings& value) {
  return value && value.json().is_string() && !Contains(value.Text(), "$") ? std::string(Trim(value.Text())) : "";
}

}  // namespace

std::vector<KindedPluginUse> FindPluginUses(const Settings& root) {
  std::vector<KindedPluginUse> uses;
  const auto add = [&](const char* kind, const Settings& use, const char* name_key) {
    const std::string name = use.IsObject() ? LiteralText(use[name_key]) : "";
    if (!name.empty()) uses.push_back({kind, {name, use["parameter"]}});
  };
  if (!root["job"].IsObject()) return uses;
  for (const Settings& entry : root["job.content"].Items()) {
    if (!entry.IsObject()) continue;
    add("reader", entry["reader"], "name");
    add("writer", entry["writer"], "name");
    for (const Settings& step : entry["transformer"].Items()) add("transformer", step, "name");
  }
  for (const Settings& handler : {root["job.preHandler"], root["job.postHandler"]}) {
    if (handler.IsObject() &&
        (!handler["pluginType"] || EqualsIgnoreCase(LiteralText(handler["pluginType"]), "handler"))) {
      add("handler", handler, "pluginName");
    }
  }
  if (const Settings hooks = root["job.hooks"]; hooks.IsObject()) {
    for (const std::string& name : hooks.Keys()) {
      if (!Contains(name, "$")) uses.push_back({"hook", {name, hooks[name]}});
    }
  }
  return uses;
}

}  // namespace datax
