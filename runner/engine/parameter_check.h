#pragma once

#include <vector>

#include "core/job/settings.h"
#include "core/plugin/parameter.h"

namespace datax {

// Throws if a required key is missing, and warns of keys that are not declared. Returns the secret values.
std::vector<Settings> CheckParameters(const Settings& given, const Parameters& declared);

}  // namespace datax
