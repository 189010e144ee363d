#pragma once

#include <memory>
#include <string>
#include <vector>

#include "plugins/mysql/statement.h"

namespace datax::mysql {

// The server sends a TIMESTAMP as the session's wall clock, which is ambiguous in the hour after clocks go back.
// Another zone would change what the query selects, so the query gets UNIX_TIMESTAMP() of such columns as well.
//
// Replaces the `statement` of `query` with one that ends in these hints, where they can be had and trusted, and returns
// the positions of the columns that they are for.
std::vector<size_t> AddInstantHints(Link& link, const std::string& query, std::unique_ptr<Statement>& statement);

}  // namespace datax::mysql
