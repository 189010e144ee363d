#pragma once

#include <memory>
#include <string>
#include <vector>

#include "plugins/sqlite/database.h"

namespace datax::sqlite {

// As sql::Connection::OpenTable.
std::unique_ptr<sql::Loader> OpenTable(Database& database, const std::string& table,
                                       const std::vector<std::string>& columns, const sql::WriteMode& mode);

}  // namespace datax::sqlite
