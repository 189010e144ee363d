#include "core/data/dirty.h"

#include <fmt/core.h>

#include "core/data/value_text.h"

namespace datax {

std::string DirtyRow::Describe() const {
  return fmt::format("{} {}{}{}: {}", origin, position, column.empty() ? "" : ", column ", column, reason);
}

void DirtySink::ReportRow(const Batch& batch, size_t row, std::string column, std::string reason) {
  DirtyRow dirty{batch.origin(), batch.position(row), std::move(column), std::move(reason)};
  for (size_t i = 0; i < batch.width(); ++i) {
    const Column& values = batch.column(i);
    dirty.values.push_back(values.IsNull(row) ? std::nullopt : std::optional(ValueText(batch, values, row)));
  }
  Report(dirty);
}

void DirtySink::Reject(Batch& batch, size_t row, std::string column, std::string reason) {
  ReportRow(batch, row, std::move(column), std::move(reason));
  batch.Drop(row);
}

}  // namespace datax
