#pragma once

#include "plugins/sql/driver.h"

namespace datax::mysql {

// For MySQL and MariaDB.
const sql::Driver& MysqlDriver();

}  // namespace datax::mysql
