#pragma once

#include <nlohmann/json_fwd.hpp>

namespace datax {

// Only declared here: files that build or walk JSON include <nlohmann/json.hpp> themselves.
using Json = nlohmann::json;

}  // namespace datax
