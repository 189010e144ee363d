#include "runner/cli/job_source.h"

#include <nlohmann/json.hpp>

#include "core/job/job_file.h"

namespace datax {

Variables JobSource::ReadVariables() const {
  Variables variables;
  variables.UseEnvironment();
  for (const std::string& file : variable_files) variables.SetFromFile(file);
  variables.SetFromParams(jvm_options, true);
  for (const std::string& text : params) variables.SetFromParams(text);
  return variables;
}

Job LoadJob(const std::string& path, Variables variables) {
  Json document = LoadJobFile(path, variables);
  return WithContext(path, [&] {
    variables.Resolve(document);
    return ParseJob(std::move(document));
  });
}

}  // namespace datax
