#pragma once

#include <string>

#include "plugins/sqlite/database.h"

namespace datax::sqlite {

// The columns of a query's result, with the types that their values are likely to have.
Schema Describe(const Statement& query);

// Sends the rows of `query` in order. Each value keeps its storage class, so a batch ends where a column's changes.
// `schema` is what Describe gave for it, or for the query whose result it repeats.
void ReadRows(Database& database, const Statement& query, const Schema& schema, const std::string& origin,
              BatchSink& out, DirtySink& dirty);

}  // namespace datax::sqlite
