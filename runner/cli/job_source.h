#pragma once

#include <string>
#include <vector>

#include "core/job/job.h"
#include "core/job/variables.h"

namespace datax {

// A job file and the values of its variables, as the command line gives them.
struct JobSource {
  std::string path;
  std::vector<std::string> params;
  std::vector<std::string> variable_files;
  std::string jvm_options;

  // `params` win over the files, which win over the environment.
  Variables ReadVariables(bool with_environment = true) const;
};

Job LoadJob(const std::string& path, Variables variables);

}  // namespace datax
