#pragma once

#include <string>

#include "core/base/json.h"
#include "core/job/variables.h"
#include "core/job/yaml.h"

namespace datax {

inline constexpr size_t kMaxJobFileBytes = size_t{16} << 20;

// Reads DataX's JSON, YAML, or a DataXJob manifest into a tree with the keys `job`, `core` and `common`.
// Variables are not filled in. The literal `params` of a manifest are added to `variables`.
Json LoadJobFile(const std::string& path, Variables& variables);

// The same file as it is written: a job's tree, or a whole DataXJob.
Json ReadJobDocument(const std::string& path);

bool IsManifest(const Json& document);

}  // namespace datax
