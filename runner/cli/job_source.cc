#include "runner/cli/job_source.h"

#include <nlohmann/json.hpp>

#include "core/job/job_file.h"
#include "runner/cli/plugin_uses.h"
#include "runner/engine/plugin_loader.h"

namespace datax {
namespace {

// Comes before the variables, since nothing else about a job matters while it lacks a plugin.
void RequirePlugins(const Json& document) {
  for (const auto& [kind, use] : FindPluginUses(Settings(std::make_shared<const Json>(document), ""))) {
    FindPlugin(kind, use.name);
  }
}

}  // namespace

Variables JobSource::ReadVariables(bool with_environment) const {
  Variables variables;
  if (with_environment) variables.UseEnvironment();
  for (const std::string& file : variable_files) variables.SetFromFile(file);
  variables.SetFromParams(jvm_options, true);
  for (const std::string& text : params) variables.SetFromParams(text);
  return variables;
}

Job LoadJob(const std::string& path, Variables variables) {
  Json document = LoadJobFile(path, variables);
  return WithContext(path, [&] {
    RequirePlugins(document);
    variables.Resolve(document);
    return ParseJob(std::move(document));
  });
}

}  // namespace datax
