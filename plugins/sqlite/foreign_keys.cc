#include "plugins/sqlite/foreign_keys.h"

#include "plugins/sql/sql_text.h"

namespace datax::sqlite {
namespace {

using sql::Quote;

// About what it costs to build an index.
constexpr size_t kScansBeforeIndex = 64;

}  // namespace

ForeignKeys::ForeignKeys(Database& database, const TableInfo& table) : database_(database) {
  const std::string schema = Quote(table.schema, '"');
  for (const sql::Row& key : database.Query(fmt::format(
           R"(SELECT k.id, group_concat(printf('"%w"', k."from")), max(EXISTS (
                SELECT 1 FROM {} i, pragma_index_info(i.name, {}) c
                WHERE NOT i.partial AND c.seqno = 0 AND c.name = k."from" COLLATE NOCASE))
              FROM {} k WHERE k."table" = {} COLLATE NOCASE GROUP BY k.id)",
           table.Pragma("index_list"), Quote(table.schema, '\''), table.Pragma("foreign_key_list"),
           Quote(table.name, '\'')))) {
    refers_to_itself_ = true;
    if (key[2] == "1") continue;
    const std::string index = fmt::format("{}.datax_children_{}", schema, *key[0]);
    create_indexes_ += fmt::format("CREATE INDEX {} ON {} ({});", index, Quote(table.name, '"'), *key[1]);
    drop_indexes_ += fmt::format("DROP INDEX {};", index);
  }
}

bool ForeignKeys::AnyUnresolved() const {
  int unresolved = 0;
  int most = 0;
  sqlite3_db_status(database_.handle(), SQLITE_DBSTATUS_DEFERRED_FKS, &unresolved, &most, 0);
  return unresolved != 0;
}

void ForeignKeys::StartLot() {
  // A row may then come before its parent, anywhere in the lot.
  if (refers_to_itself_) database_.Query("PRAGMA defer_foreign_keys = ON");
  scans_ = 0;
}

// While a row waits for its parent, SQLite looks for the children of each new row, and without an index scans the whole
// table. The index lasts for one lot; the rollback of a refused one removes it too.
void ForeignKeys::AfterInsert(size_t rows) {
  if (create_indexes_.empty() || scans_ >= kScansBeforeIndex || !AnyUnresolved()) return;
  scans_ += rows;
  if (scans_ >= kScansBeforeIndex) database_.Query(create_indexes_);
}

void ForeignKeys::FinishLot() {
  if (AnyUnresolved()) throw sql::SqlError(ErrorKind::kDirty, "FOREIGN KEY constraint failed");
  if (scans_ >= kScansBeforeIndex) database_.Query(drop_indexes_);
}

}  // namespace datax::sqlite
