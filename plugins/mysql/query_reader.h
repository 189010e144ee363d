#pragma once

#include <string>

#include "core/plugin/reader.h"
#include "plugins/mysql/link.h"

namespace datax::mysql {

Schema DescribeQuery(Link& link, const std::string& query);

void ReadQuery(Link& link, const std::string& query, const std::string& origin, BatchSink& out, DirtySink& dirty);

}  // namespace datax::mysql
