#pragma once

#include <string>

#include "plugins/sqlite/catalog.h"

namespace datax::sqlite {

// Has a table's foreign keys checked by the end of each lot. At COMMIT, no row could be blamed.
class ForeignKeys {
 public:
  ForeignKeys(Database& database, const TableInfo& table);

  bool refers_to_itself() const { return refers_to_itself_; }

  void StartLot();
  void AfterInsert(size_t rows);
  // Throws a dirty error if a row lacks its parent.
  void FinishLot();

 private:
  bool AnyUnresolved() const;

  Database& database_;
  bool refers_to_itself_ = false;
  // For the table's keys to itself that no index serves.
  std::string create_indexes_;
  std::string drop_indexes_;
  size_t scans_ = 0;
};

}  // namespace datax::sqlite
