#include "plugins/mysql/query_reader.h"

#include <algorithm>

#include "core/base/strings.h"
#include "plugins/mysql/errors.h"
#include "plugins/mysql/row_decoder.h"
#include "plugins/mysql/statement.h"
#include "plugins/mysql/types.h"

namespace datax::mysql {
namespace {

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

// The server sends a TIMESTAMP as the session's wall clock, which is ambiguous in the hour after clocks go back.
// Another zone would change what the query selects, so the query gets UNIX_TIMESTAMP() of each such column as well.
// These are the ways to add them, best first.
std::vector<std::string> WithHints(const std::string& query, std::span<const MYSQL_FIELD> columns,
                                   const std::vector<size_t>& timestamps) {
  const std::vector<std::string_view> words = OuterWords(query);
  const auto find = [&](std::string_view wanted) {
    return std::ranges::find_if(words, [&](std::string_view word) { return EqualsIgnoreCase(word, wanted); });
  };
  const auto hints = [&](auto name_of) {
    std::string list;
    for (const size_t index : timestamps) list += fmt::format(", UNIX_TIMESTAMP({})", name_of(columns[index]));
    return list;
  };
  std::vector<std::string> queries;
  if (const auto from = find("from"); from != words.end()) {
    const auto at = static_cast<size_t>(from->data() - query.data());
    const auto insert = [&](auto name_of) { queries.push_back(std::string(query).insert(at, hints(name_of) + " ")); };
    insert([](const MYSQL_FIELD& column) { return Identifier(column.table) + "." + Identifier(column.org_name); });
    insert([](const MYSQL_FIELD& column) { return Identifier(column.name); });
  }
  // A derived table need not keep its order.
  if (find("order") == words.end()) {
    const auto list = hints([](const MYSQL_FIELD& column) { return Identifier(column.name); });
    queries.push_back(fmt::format("SELECT q.*{} FROM ({}\n) q", list, query));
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

std::vector<size_t> Timestamps(const Statement& statement) {
  std::vector<size_t> positions;
  for (size_t i = 0; i < statement.fields().size(); ++i) {
    if (statement.fields()[i].type == MYSQL_TYPE_TIMESTAMP) positions.push_back(i);
  }
  return positions;
}

// Finding a zone can take a while, so it is null unless needed. A procedure's columns are unknown until it runs.
const ServerZone* ZoneFor(Link& link, const Statement& statement) {
  return statement.fields().empty() || !Timestamps(statement).empty() ? &ServerZone::Of(link) : nullptr;
}

// Replaces the statement with one that has hints, if it can, and returns the columns that they are for.
std::vector<size_t> AddHints(Link& link, const std::string& query, std::unique_ptr<Statement>& statement) {
  std::vector<size_t> timestamps = Timestamps(*statement);
  if (timestamps.empty()) return {};
  for (const std::string& hinted : WithHints(query, statement->fields(), timestamps)) {
    auto better = TryToPrepare(link, hinted);
    if (!better || better->fields().size() != statement->fields().size() + timestamps.size()) continue;
    statement = std::move(better);
    return timestamps;
  }
  return {};
}

}  // namespace

Schema DescribeQuery(Link& link, const std::string& query) {
  const Statement statement(link, query);
  return ResultSchema(statement.fields(), ZoneFor(link, statement));
}

void ReadQuery(Link& link, const std::string& query, const std::string& origin, BatchSink& out, DirtySink& dirty) {
  auto statement = std::make_unique<Statement>(link, query);
  const ServerZone* zone = ZoneFor(link, *statement);
  std::vector<size_t> hinted;
  if (zone != nullptr && zone->HasChanges()) hinted = AddHints(link, query, statement);
  statement->Execute();

  RowDecoder decoder(link.options(), zone, statement->fields(), hinted);
  int64_t position = 0;
  for (bool more = true; more; out.Send()) {
    Batch& batch = out.batch();
    batch.Reset(decoder.schema(), origin);
    while (more && !out.IsFull(batch)) {
      const std::string_view packet = statement->NextRow();
      more = !packet.empty();
      if (more) decoder.Decode(packet, ++position, batch, dirty);
    }
  }
}

}  // namespace datax::mysql
