#pragma once

#include <memory>
#include <string>
#include <vector>

#include "plugins/sql/driver.h"

namespace datax::sql {

struct WriterSettings {
  // One entry of `connection`.
  struct Database {
    std::unique_ptr<Endpoint> endpoint;
    std::vector<std::string> tables;
  };

  WriterSettings(const Driver& driver, const Settings& parameters);

  size_t table_count() const;
  // Running the job twice would write its rows twice.
  bool RerunRepeatsRows() const { return mode.kind == WriteMode::Kind::kInsert && pre_sql.empty(); }

  const Dialect& dialect;
  std::vector<Database> databases;
  std::vector<std::string> columns;
  WriteMode mode;
  std::vector<std::string> session;
  std::vector<std::string> pre_sql;
  std::vector<std::string> post_sql;
  // Empty for the default place.
  std::string ledger_table;
  bool uses_ledger = true;
  bool atomic = true;
  bool blank_is_null = true;
};

Parameters WriterParameters(const Dialect& dialect);

// A writer's Slice::data.
struct WriteSlice {
  static WriteSlice Decode(const std::string& data);
  std::string Encode() const;

  size_t database = 0;
  size_t table = 0;
  // The ledger's table; empty if there is none.
  std::string ledger;
};

// Throws unless `source` has as many columns as are written to `table`.
void CheckWidth(const std::string& source, size_t width, const std::string& table, const Schema& fields);

}  // namespace datax::sql
