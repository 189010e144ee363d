#pragma once

#include <string>
#include <vector>

#include "core/job/job.h"

namespace datax {

struct KindedPluginUse {
  std::string kind;
  PluginUse use;
};

// The plugins that a job's tree names before its variables are filled in. One whose name is a variable is left out.
std::vector<KindedPluginUse> FindPluginUses(const Settings& root);

}  // namespace datax
