#include "plugins/mysql/instant_hints.h"

#include <algorithm>

#include "core/base/strings.h"
#include "plugins/mysql/catalog.h"
#include "plugins/mysql/errors.h"
#include "plugins/sql/sql_text.h"

namespace datax::mysql {
namespace {

constexpr size_t kNowhere = std::string::npos;

// The words of a query that stand outside quotes, comments and parentheses.
std::vector<std::string_view> OuterWords(std::string_view sql) {
  std::vector<std::string_view> words;
  const auto is_in_word = [](char c) {
    return IsWordCharacter(c) || c == '$' || c == '.' || c == '@' || (c & 0x80) != 0;
  };
  const auto skip_past = [&](std::string_view end) {
    sql.remove_prefix(std::min(sql.find(end, 1), sql.size() - end.size()) + end.size());
  };
  for (int depth = 0; !sql.empty();) {
    const char first = sql.front();
    if (is_in_word(first)) {
      const std::string_view word(sql.begin(), std::ranges::find_if_not(sql, is_in_word));
      if (depth == 0) words.push_back(word);
      sql.remove_prefix(word.size());
    } else if (first == '\'' || first == '"' || first == '`') {
      size_t end = 1;
      while (end < sql.size() && sql[end] != first) end += sql[end] == '\\' && first != '`' ? 2 : 1;
      sql.remove_prefix(std::min(end + 1, sql.size()));
    } else if (first == '#' || (sql.starts_with("--") && sql.size() > 2 && IsSpace(sql[2]))) {
      skip_past("\n");
    } else if (sql.starts_with("/*")) {
      skip_past("*/");
    } else {
      depth += first == '(' ? 1 : first == ')' ? -1 : 0;
      sql.remove_prefix(1);
    }
  }
  return words;
}

size_t FindOuterWord(std::string_view sql, std::string_view wanted) {
  for (const std::string_view word : OuterWords(sql)) {
    if (EqualsIgnoreCase(word, wanted)) return static_cast<size_t>(word.data() - sql.data());
  }
  return kNowhere;
}

// MySQL takes a value that comes through a view, a derived table or a union by way of its wall clock.
bool KeepsInstant(Link& link, std::string_view query, const MYSQL_FIELD& column) {
  if (link.IsMariadb()) return true;
  const size_t from = FindOuterWord(query, "from");
  if (from == kNowhere || FindOuterWord(query, "with") < from || column.db_length == 0) return false;
  const std::string_view tables = query.substr(from, FindOuterWord(query, "where") - from);
  return !sql::HasAnyWord(tables, {"select", "table"}) &&
         FindStorage(link, Identifier(column.db) + "." + Identifier(column.org_table));
}

// The ways to add the hints, best first.
std::vector<std::string> WithHints(const Link& link, const std::string& query, std::span<const MYSQL_FIELD> columns,
                                   const std::vector<size_t>& hinted) {
  std::string by_origin;
  std::string by_name;
  for (const size_t index : hinted) {
    const MYSQL_FIELD& column = columns[index];
    by_origin += fmt::format(", UNIX_TIMESTAMP({}.{}) ", Identifier(column.table), Identifier(column.org_name));
    by_name += fmt::format(", UNIX_TIMESTAMP({}) ", Identifier(column.name));
  }
  std::vector<std::string> queries;
  if (const size_t from = FindOuterWord(query, "from"); from != kNowhere) {
    queries = {std::string(query).insert(from, by_origin), std::string(query).insert(from, by_name)};
  }
  // A derived table need not keep its order.
  if (link.IsMariadb() && FindOuterWord(query, "order") == kNowhere) {
    queries.push_back(fmt::format("SELECT q.*{}FROM ({}\n) q", by_name, query));
  }
  return queries;
}

// Null if the server does not accept it.
std::unique_ptr<Statement> TryToPrepare(Link& link, const std::string& query) {
  try {
    return std::make_unique<Statement>(link, query);
  } catch (const ServerError& error) {
    if (error.MayPass()) throw;
    return nullptr;
  }
}

}  // namespace

std::vector<size_t> AddInstantHints(Link& link, const std::string& query, std::unique_ptr<Statement>& statement) {
  const std::span<const MYSQL_FIELD> columns = statement->fields();
  std::vector<size_t> hinted;
  for (size_t i = 0; i < columns.size(); ++i) {
    if (columns[i].type == MYSQL_TYPE_TIMESTAMP && KeepsInstant(link, query, columns[i])) hinted.push_back(i);
  }
  if (hinted.empty()) return {};
  for (const std::string& candidate : WithHints(link, query, columns, hinted)) {
    auto better = TryToPrepare(link, candidate);
    if (!better || better->fields().size() != columns.size() + hinted.size()) continue;
    statement = std::move(better);
    return hinted;
  }
  return {};
}

}  // namespace datax::mysql
