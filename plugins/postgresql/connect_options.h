#pragma once

#include <map>
#include <string>

#include "plugins/sql/jdbc_url.h"

namespace datax::pg {

// libpq's keywords and their values.
using ConnectOptions = std::map<std::string, std::string>;

// All but the host and port. Throws for a demand on security that libpq cannot meet.
ConnectOptions MapOptions(const sql::JdbcUrl& url, const std::string& user, const std::string& password);

}  // namespace datax::pg
