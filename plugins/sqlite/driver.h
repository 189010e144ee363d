#pragma once

#include "plugins/sql/driver.h"

namespace datax::sqlite {

const sql::Driver& SqliteDriver();

}  // namespace datax::sqlite
