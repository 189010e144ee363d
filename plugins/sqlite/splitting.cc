#include "plugins/sqlite/splitting.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <span>

#include "core/base/strings.h"
#include "core/base/utf8.h"
#include "plugins/sql/sql_text.h"
#include "plugins/sqlite/catalog.h"

namespace datax::sqlite {
namespace {

std::string Select(std::string_view columns, const sql::TableQuery& query, std::string_view condition = "") {
  std::vector<std::string> conditions;
  if (!query.where.empty()) conditions.push_back("(" + query.where + "\n)");
  if (!condition.empty()) conditions.emplace_back(condition);
  return fmt::format("SELECT {}\nFROM {}\n{}{}", columns, query.table, conditions.empty() ? "" : "WHERE ",
                     Join(conditions, " AND "));
}

void ChooseOwnKey(const TableInfo& table, sql::TableFacts& facts) {
  facts.key_is_indexed = true;
  facts.key_may_be_null = false;
  if (table.RowidAlias() != nullptr || !table.has_rowid) {
    facts.key = sql::Quote(std::ranges::find(table.columns, 1, &ColumnInfo::place_in_key)->name, '"');
    return;
  }
  const auto* const name = std::ranges::find(kRowidNames, nullptr, [&](auto it) { return table.FindColumn(it); });
  if (name != std::end(kRowidNames)) facts.key = *name;
  // VACUUM renumbers the rows of a table that has no index.
  facts.key_is_place = !table.has_index;
}

void UseNamedKey(Database& database, const sql::TableQuery& query, const std::optional<TableInfo>& table,
                 sql::TableFacts& facts) {
  const std::string& key = query.split_key;
  // Elsewhere a value need not suit its column's affinity, as in a UNION of text and numbers. A comparison would then
  // convert it, and disagree with ORDER BY. The plus takes the affinity away and keeps the collation.
  const bool is_column = table && table->is_ordinary && sql::IsName(key);
  facts.key = is_column ? key : "+(" + key + ")";
  const auto plan = database.Query("EXPLAIN QUERY PLAN " +
                                   Select("1", {query.table}, fmt::format("{0} >= ? AND {0} < ?", facts.key)));
  facts.key_is_indexed = is_column && !plan.empty() && plan.front().back()->starts_with("SEARCH");
}

int64_t BytesPerRow(Database& database, const sql::TableQuery& query) {
  const Statement sample = database.Prepare(Select("*", query) + " LIMIT 100");
  int64_t rows = 0;
  int64_t bytes = 0;
  for (; database.Step(sample); ++rows) {
    for (int i = 0; i < sqlite3_column_count(sample.get()); ++i) bytes += sqlite3_column_bytes(sample.get(), i) + 1;
  }
  return bytes / std::max<int64_t>(rows, 1);
}

// SQL that gives exactly `value`. Empty if there is none that suits a plan.
std::string LiteralOf(Database& database, sqlite3_value* value) {
  const int type = sqlite3_value_type(value);
  if (type == SQLITE_INTEGER) return std::to_string(sqlite3_value_int64(value));
  if (type == SQLITE_FLOAT) {
    const double number = sqlite3_value_double(value);
    const std::string text = std::isinf(number) ? (number > 0 ? "9e999" : "-9e999") : fmt::format("{:.17e}", number);
    // SQLite does not always read the nearest double.
    const Statement echo = database.Prepare("SELECT " + text);
    return database.Step(echo) && sqlite3_column_double(echo.get(), 0) == number ? text : "";
  }
  constexpr size_t kLongestKey = 8192;
  const std::string_view bytes = BytesOf(value);
  if (bytes.size() > kLongestKey) return "";
  if (type == SQLITE_BLOB) return fmt::format("x'{:02x}'", fmt::join(std::as_bytes(std::span(bytes)), ""));
  return IsValidUtf8(bytes) && bytes.find('\0') == std::string_view::npos ? sql::Quote(bytes, '\'') : "";
}

}  // namespace

sql::TableFacts Inspect(Database& database, const sql::TableQuery& query) {
  sql::TableFacts facts;
  const std::optional<TableInfo> table = TableInfo::Find(database, query.table);
  if (!query.split_key.empty()) {
    UseNamedKey(database, query, table, facts);
  } else if (table && table->is_ordinary) {
    ChooseOwnKey(*table, facts);
  } else {
    return facts;
  }
  facts.rows = database.QueryInteger(Select("count(*)", query));
  facts.bytes = facts.rows * BytesPerRow(database, query);
  return facts;
}

std::vector<std::string> CutPoints(Database& database, const sql::TableQuery& query, const sql::TableFacts& facts,
                                   int parts) {
  const std::string has_key = "(" + facts.key + ") IS NOT NULL";
  const int64_t rows = facts.key_may_be_null ? database.QueryInteger(Select("count(*)", query, has_key)) : facts.rows;
  const Statement keys = database.Prepare(Select(facts.key, query, has_key) + " ORDER BY 1");
  std::vector<std::string> cuts;
  for (int64_t row = 0; std::ssize(cuts) + 1 < parts && database.Step(keys); ++row) {
    if (row < rows * (std::ssize(cuts) + 1) / parts) continue;
    std::string literal = LiteralOf(database, sqlite3_column_value(keys.get(), 0));
    if (!literal.empty()) cuts.push_back(std::move(literal));
  }
  return cuts;
}

}  // namespace datax::sqlite
