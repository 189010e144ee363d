#pragma once

#include <charconv>
#include <optional>
#include <string>
#include <string_view>

#include "core/data/batch.h"
#include "core/data/column_formats.h"

namespace datax {

// Writes the values of one fixed-length column as text.
class ValueFormatter {
 public:
  // Keeps a reference to `formats`.
  ValueFormatter(const Column& column, const ColumnFormats& formats);

  // The most bytes that Format writes.
  size_t longest() const { return longest_; }
  char* Format(Cell cell, char* out) const {
    return type_ == Type::kInt64 ? std::to_chars(out, out + longest_, cell.AsInt()).ptr : FormatOther(cell, out);
  }

 private:
  char* FormatOther(Cell cell, char* out) const;
  char* FormatTemporal(int64_t value, char* out) const;

  Type type_;
  InstantStyle instant_;
  const DatePattern* pattern_ = nullptr;
  size_t longest_ = 48;
};

// A value that is not NULL, in its default form. For messages: it allocates.
std::string ValueText(const Batch& batch, const Column& column, size_t row);

// true, t, yes, y and 1, or their opposites, in any case.
std::optional<bool> ParseBool(std::string_view text);

// By the patterns in `formats`, then as ISO 8601.
std::optional<Temporal> ParseTemporal(std::string_view text, const ColumnFormats& formats);

}  // namespace datax
