#pragma once

#include <string>
#include <vector>

#include "core/base/json.h"

namespace datax {

inline constexpr size_t kMaxYamlBytes = size_t{1} << 20;

// Plain scalars become numbers, booleans and null only where that loses nothing: 007 and 1.10 stay text.
// Empty documents are left out. An error gives the line and column, and never quotes the text.
std::vector<Json> ParseYamlDocuments(const std::string& text);

// The first document, or null.
Json ParseYaml(const std::string& text);

// Text is quoted wherever a reader of YAML 1.1, such as kubectl, could take it for anything else.
std::string FormatYaml(const Json& document);

}  // namespace datax
