#include "plugins/postgresql/splitting.h"

#include <algorithm>

#include "core/base/strings.h"
#include "plugins/sql/sql_text.h"

namespace datax::pg {
namespace {

// A table together with its partitions.
struct Storage {
  // Views and foreign tables have no pages.
  bool has_pages = false;
  bool may_read_places = false;
  double bytes = 0;
  double pages = 0;
  double most_pages = 0;
};

Storage Measure(const Link& link, const std::string& table) {
  if (!sql::IsName(table)) return {};
  const sql::Row row = link.Query(fmt::format(
      R"(WITH RECURSIVE tree(member) AS (
           SELECT {0}::regclass::oid UNION SELECT inhrelid FROM pg_inherits JOIN tree ON inhparent = member)
         SELECT bool_and(relkind IN ('r', 'm', 'p')), has_table_privilege({0}::regclass, 'SELECT'),
           coalesce(sum(pg_table_size(member)), 0), coalesce(sum(pages), 0), coalesce(max(pages), 0)
         FROM tree JOIN pg_class ON oid = member,
           LATERAL (SELECT pg_relation_size(member) / current_setting('block_size')::int AS pages) size)",
      link.Literal(table)))[0];
  return {row[0] == "t", row[1] == "t", std::stod(*row[2]), std::stod(*row[3]), std::stod(*row[4])};
}

std::string Condition(const sql::TableQuery& table) {
  return table.where.empty() ? "true" : fmt::format("({}\n)", table.where);
}

double EstimateRows(const Link& link, const std::string& table, const std::string& condition) {
  const std::string plan = *link.Query(fmt::format("EXPLAIN SELECT FROM {}\nWHERE {}", table, condition))[0][0];
  const size_t at = plan.rfind(" rows=");
  return at == std::string::npos ? 0 : std::stod(plan.substr(at + 6));
}

// Takes the first column of an index that can serve ranges: the user's, or else that of the best unique index.
void FindKey(const Link& link, const sql::TableQuery& table, sql::TableFacts& facts) {
  const std::vector<sql::Row> rows = link.Query(fmt::format(
      R"(SELECT attname, quote_ident(attname),
           attnotnull AND (SELECT relkind = 'p' OR NOT relhassubclass FROM pg_class WHERE oid = indrelid),
           indisunique AND (indnatts = 1 OR NOT EXISTS (
           SELECT FROM pg_stats s JOIN pg_namespace n ON nspname = schemaname JOIN pg_class t ON relnamespace = n.oid
           WHERE t.oid = indrelid AND tablename = t.relname AND s.attname = a.attname AND n_distinct BETWEEN 1 AND 200))
         FROM pg_index JOIN pg_attribute a ON attrelid = indrelid AND attnum = indkey[0]
           JOIN pg_opclass o ON o.oid = indclass[0] JOIN pg_am m ON m.oid = opcmethod
         WHERE indrelid = {}::regclass AND indisvalid AND indpred IS NULL AND amname = 'btree' AND opcdefault
           AND indcollation[0] = attcollation AND has_column_privilege(attrelid, attnum, 'SELECT')
         ORDER BY indisprimary DESC, indnatts, indexrelid)",
      link.Literal(table.table)));
  const std::string wanted =
      table.split_key.starts_with('"') ? sql::Unquote(table.split_key) : ToLower(table.split_key);
  for (const sql::Row& row : rows) {
    if (wanted.empty() ? row[3] != "t" : row[0] != wanted) continue;
    if (wanted.empty()) facts.key = *row[1];
    facts.key_is_indexed = true;
    facts.key_may_be_null = row[2] != "t";
    return;
  }
}

std::vector<std::string> CutPages(const Storage& storage, int parts) {
  std::vector<std::string> cuts;
  for (int part = 1; part < parts; ++part) {
    cuts.push_back(fmt::format("'({},0)'::tid", static_cast<int64_t>(storage.most_pages * part / parts)));
  }
  return cuts;
}

}  // namespace

sql::TableFacts Inspect(const Link& link, const sql::TableQuery& table) {
  const Storage storage = Measure(link, table.table);
  const double rows = EstimateRows(link, table.table, Condition(table));
  sql::TableFacts facts{.rows = static_cast<int64_t>(std::min(rows, 1e15)), .key = table.split_key};
  if (!storage.has_pages) return facts;
  const double share = table.where.empty() ? 1 : rows / std::max(1.0, EstimateRows(link, table.table, "true"));
  facts.bytes = static_cast<int64_t>(storage.bytes * share);
  if (facts.key.empty() && facts.bytes <= SplitAdvice::kSmallSourceBytes) return facts;
  FindKey(link, table, facts);
  // Older servers would scan the whole table for each range of pages.
  if (facts.key.empty() && storage.may_read_places && link.IsAtLeast(14)) {
    return {facts.bytes, facts.rows, "ctid", /*key_is_indexed=*/true, /*key_may_be_null=*/false, /*key_is_place=*/true};
  }
  return facts;
}

std::vector<std::string> CutPoints(const Link& link, const sql::TableQuery& table, const sql::TableFacts& facts,
                                   int parts) {
  const Storage storage = Measure(link, table.table);
  if (facts.key_is_place) return CutPages(storage, parts);

  // The rows of a page tend to be alike, so the sample takes a few rows from each of many pages.
  const double wanted_pages = std::clamp(100.0 * parts, 1000.0, 200'000.0);
  const double matching_pages = storage.pages * static_cast<double>(facts.bytes) / std::max(1.0, storage.bytes);
  const double page_share = std::min(1.0, wanted_pages / std::max(1.0, matching_pages));
  const double row_share =
      storage.has_pages ? 5 * wanted_pages / std::max(1.0, static_cast<double>(facts.rows) * page_share) : 1;
  const std::string sample =
      page_share < 1 ? fmt::format("TABLESAMPLE SYSTEM ({}) REPEATABLE (0)", 100 * page_share) : "";
  std::vector<std::string> cuts;
  for (const sql::Row& row : link.Query(fmt::format(
           R"(SELECT setseed(0);
              SELECT k, (SELECT pg_typeof(k) FROM pg_type WHERE oid = pg_typeof(k) AND typcategory = 'C')
              FROM (SELECT k, row_number() OVER (ORDER BY k) - 1 AS rank, count(*) OVER () AS total FROM (
                SELECT {0} AS k FROM {1}
                {2} WHERE {3} AND ({0}) IS NOT NULL AND random() < {4}) sample) ranked
              WHERE rank > 0 AND rank * {5} / total > (rank - 1) * {5} / total ORDER BY rank)",
           facts.key, table.table, sample, Condition(table), row_share, parts))) {
    // A bare literal takes the key's type, unless that is composite.
    cuts.push_back(link.Literal(*row[0]) + (row[1] ? "::" + *row[1] : ""));
  }
  return cuts;
}

}  // namespace datax::pg
