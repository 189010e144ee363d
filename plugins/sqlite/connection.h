#pragma once

#include <memory>

#include "plugins/sqlite/database.h"

namespace datax::sqlite {

std::unique_ptr<sql::Connection> MakeConnection(FileOptions options);

}  // namespace datax::sqlite
