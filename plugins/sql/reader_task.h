#pragma once

#include <optional>

#include "plugins/sql/reader_settings.h"
#include "plugins/sql/session.h"

namespace datax::sql {

// Reads slices, and keeps its connection while they are on one server.
class SqlReaderTask : public ReaderTask {
 public:
  SqlReaderTask(const Driver& driver, const Settings& parameters) : settings_(driver, parameters) {}

  void Read(const Attempt& attempt, BatchSink& out) override;

 private:
  ReaderSettings settings_;
  std::optional<Session> session_;
  bool warned_of_snapshot_ = false;
};

}  // namespace datax::sql
