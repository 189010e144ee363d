#pragma once

#include <compare>
#include <optional>
#include <string>

#include "core/data/number.h"
#include "core/job/settings.h"
#include "plugins/transformers/cell_text.h"

namespace datax {

// Compares a column's values with one that a job gives as text, exactly and as the column's type orders them.
class Comparison {
 public:
  Comparison(const Settings& value, const ColumnFormats& formats);
  // `number_` points into `text_`.
  Comparison(const Comparison&) = delete;
  Comparison& operator=(const Comparison&) = delete;

  // Whether the value is the word null, which no number or date equals.
  bool is_null() const { return is_null_; }
  // Throws if a column of this type cannot be compared with the value.
  void Check(Type type) const;
  // Prepares Compare for a column. Throws as Check does.
  void Bind(const Column& column);
  // How `cell` stands to the value.
  std::partial_ordering Compare(const Batch& batch, Cell cell);

 private:
  Settings setting_;
  const ColumnFormats& formats_;
  std::string text_;
  bool is_null_;
  std::optional<Decimal> number_;
  std::optional<int64_t> integer_;
  std::optional<Temporal> temporal_;

  Type type_ = Type::kText;
  // The value in the bound column's own terms, or as a timestamp for a column of dates.
  int64_t moment_ = 0;
  std::optional<CellText> cell_text_;
  Buffer scratch_;
};

}  // namespace datax
