#pragma once

#include <memory>

#include "plugins/mysql/options.h"

namespace datax::mysql {

std::unique_ptr<sql::Connection> OpenConnection(const Options& options);

}  // namespace datax::mysql
