#pragma once

#include "plugins/transformers/lua/record.h"

namespace datax {

// Collects the records that a script returns for one batch, and makes typed columns of them again.
class ResultRows {
 public:
  explicit ResultRows(const TimeZone* zone) : formats_{.zone = zone} {}

  void Clear();
  // Throws if the record is not as wide as every earlier one, in any batch.
  void Add(std::span<const Slot> record, const Batch& batch, size_t row);
  size_t memory_bytes() const { return slots_.size() * sizeof(Slot); }
  // Replaces the rows of `batch`, whose arena the records point into.
  void MoveInto(Batch& batch);

 private:
  Field CommonField(size_t column) const;
  Cell StoreAsText(const Slot& slot);

  ColumnFormats formats_;
  size_t width_ = 0;
  std::vector<Slot> slots_;
  std::vector<int64_t> positions_;
  Schema schema_;
  Batch out_;
  Buffer scratch_;
};

}  // namespace datax
