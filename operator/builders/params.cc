#include "operator/builders/params.h"

#include <nlohmann/json.hpp>

namespace datax::k8s {
namespace {

// By position, since a param's own name could be PATH or LD_PRELOAD.
std::string VariableName(size_t position) { return "DATAX_PARAM_" + std::to_string(position); }

}  // namespace

std::vector<JobParam> BundleParams(const Json& job_spec) {
  std::vector<JobParam> params;
  for (const Json& param : job_spec.value("params", Json::array())) {
    const bool is_reference = param.contains("valueFrom");
    params.push_back({.name = param.at("name"),
                      .value = param.value("value", ""),
                      .variable = is_reference ? VariableName(params.size()) : "",
                      .secret = is_reference && param["valueFrom"].contains("secretKeyRef")});
  }
  return params;
}

Json ParamEnvironment(const Json& job_spec) {
  const Json params = job_spec.value("params", Json::array());
  Json environment = Json::array();
  for (size_t position = 0; position < params.size(); ++position) {
    if (!params[position].contains("valueFrom")) continue;
    environment.push_back({{"name", VariableName(position)}, {"valueFrom", params[position]["valueFrom"]}});
  }
  return environment;
}

}  // namespace datax::k8s
