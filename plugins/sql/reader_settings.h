#pragma once

#include <memory>
#include <string>
#include <vector>

#include "plugins/sql/driver.h"

namespace datax::sql {

struct ReaderSettings {
  // A table or a `querySql`.
  struct Source {
    size_t connection = 0;
    std::string table;
    std::string query;
    // For messages.
    std::string name;
  };

  ReaderSettings(const Driver& driver, const Settings& parameters);

  // The query for a source's rows, of which a table's can be narrowed by `condition`.
  std::string Select(const Source& source, const std::string& condition = "") const;

  // For each connection, its alternatives.
  std::vector<std::vector<std::unique_ptr<Endpoint>>> connections;
  std::vector<Source> sources;
  // None for all.
  std::vector<std::string> columns;
  std::string where;
  std::string split_key;
  std::vector<std::string> session;
  std::vector<std::string> probes;
  bool check_replica = false;
};

Parameters ReaderParameters(const Dialect& dialect);

}  // namespace datax::sql
