#pragma once

#include <string>
#include <string_view>

#include "core/base/json.h"
#include "core/job/variables.h"

namespace datax {

inline constexpr size_t kMaxJobFileBytes = size_t{16} << 20;

// Reads DataX's JSON, YAML, or a DataXJob manifest into a tree with the keys `job`, `core` and `common`.
// Variables are not filled in. The literal `params` of a manifest are added to `variables`.
Json LoadJobFile(const std::string& path, Variables& variables);

// Plain scalars become numbers, booleans and null only where that loses nothing: 007 and 1.10 stay text.
Json ParseYaml(const std::string& text);

std::string FormatYaml(const Json& document);

}  // namespace datax
