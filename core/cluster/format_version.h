#pragma once

#include <string_view>

#include "core/base/json.h"

namespace datax {

// What the operator stores for a job's pods outlives an upgrade, and podTemplate may name another image.
// Raise this when a reader of the old format would misread the new.
inline constexpr int kClusterFormatVersion = 1;

// `object` as text, marked with this version.
std::string DumpVersioned(Json object);

// Throws unless `text` is a JSON object of this version. `what` names it in the error.
Json ParseVersioned(std::string_view text, std::string_view what);

}  // namespace datax
