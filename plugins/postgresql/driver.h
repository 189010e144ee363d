#pragma once

#include "plugins/sql/driver.h"

namespace datax::pg {

const sql::Driver& TheDriver();

}  // namespace datax::pg
