#pragma once

#include "plugins/postgresql/link.h"

// See sql::Connection.
namespace datax::pg {

sql::TableFacts Inspect(const Link& link, const sql::TableQuery& table);

// Must run in a transaction that writes values in full.
std::vector<std::string> CutPoints(const Link& link, const sql::TableQuery& table, const sql::TableFacts& facts,
                                   int parts);

}  // namespace datax::pg
