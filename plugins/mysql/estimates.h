#pragma once

#include <string>
#include <vector>

#include "plugins/mysql/link.h"

// What can be learned of a plain table without reading it.
namespace datax::mysql {

// How many rows the optimizer expects `query` to look at.
int64_t EstimateRows(Link& link, const std::string& query);

// Judged by the first rows, since statistics may be old.
int64_t EstimateRowBytes(Link& link, const std::string& table);

// Ascending values of an indexed integer column that cut the table into about `parts` similar shares.
std::vector<std::string> CutIndex(Link& link, const std::string& table, const std::string& key, bool is_unsigned,
                                  int parts);

}  // namespace datax::mysql
