#pragma once

#include <string>
#include <vector>

#include "plugins/sqlite/database.h"

namespace datax::sqlite {

// As sql::Connection's methods of the same names.
sql::TableFacts Inspect(Database& database, const sql::TableQuery& query);
std::vector<std::string> CutPoints(Database& database, const sql::TableQuery& query, const sql::TableFacts& facts,
                                   int parts);

}  // namespace datax::sqlite
