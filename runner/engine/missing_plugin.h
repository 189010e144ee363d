#pragma once

#include <string>
#include <vector>

namespace datax {

// The message for a plugin of this `kind` that is not among the `installed` ones.
std::string ExplainMissingPlugin(const std::string& kind, const std::string& name,
                                 const std::vector<std::string>& installed);

}  // namespace datax
