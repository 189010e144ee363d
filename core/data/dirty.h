#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/data/batch.h"

namespace datax {

struct DirtyRow {
  std::string origin;
  int64_t position = 0;
  // Empty if no one column is at fault.
  std::string column;
  std::string reason;
  std::vector<std::optional<std::string>> values;

  // "orders.csv line 7, column 2: ...".
  std::string Describe() const;
};

// Where skipped rows go.
class DirtySink {
 public:
  virtual ~DirtySink() = default;

  // Throws once the job's errorLimit is passed.
  virtual void Report(const DirtyRow& row) = 0;

  void ReportRow(const Batch& batch, size_t row, std::string column, std::string reason);
  // Reports the row and drops it.
  void Reject(Batch& batch, size_t row, std::string column, std::string reason);
};

}  // namespace datax
