#pragma once

#include <string>
#include <vector>

#include "plugins/mysql/link.h"

// Connection's Inspect and CutPoints.
namespace datax::mysql {

sql::TableFacts InspectTable(Link& link, const sql::TableQuery& table);

std::vector<std::string> FindCutPoints(Link& link, const sql::TableQuery& table, const sql::TableFacts& facts,
                                       int parts);

}  // namespace datax::mysql
