#pragma once

#include <memory>
#include <string>
#include <vector>

#include "plugins/mysql/link.h"

namespace datax::mysql {

// While it loads, the session must be strict, take backslash escapes, and keep notes.
std::unique_ptr<sql::Loader> OpenLoader(Link& link, const std::string& table, const std::vector<std::string>& columns,
                                        sql::WriteMode::Kind mode);

}  // namespace datax::mysql
