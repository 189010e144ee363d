#pragma once

#include <string>
#include <vector>

#include "plugins/sql/connection.h"

namespace datax::sql {

// A Slice::rank for each table, above those of the tables that it refers to. A cycle is cut where it is first met.
std::vector<int> RankByForeignKeys(Connection& connection, const std::vector<std::string>& tables);

}  // namespace datax::sql
