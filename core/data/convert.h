#pragma once

#include <charconv>
#include <optional>
#include <string_view>

#include "core/data/batch.h"
#include "core/data/column_formats.h"
#include "core/data/number.h"

namespace datax {

// Why a value does not fit a column.
enum class Misfit : uint8_t {
  kNone,
  kMalformed,
  kOutOfRange,
  kLosesDigits,
  kLosesTime,
  kSkippedTime,
  kTooLong,
  kHasNul,
  kNotText,
};

// Turns single values into those of one target column. Keeps references to its arguments.
class ValueConverter {
 public:
  // `source_zone` is that of the database that the instants come from, if any.
  ValueConverter(const Field& target, const ColumnFormats& formats, const TimeZone* source_zone);

  // `cell` comes in as the span of `text`, and stays a span if the target's type has a variable length.
  Misfit FromText(std::string_view text, Cell& cell) const;
  Misfit FromTemporal(Temporal temporal, Cell& cell) const;
  Misfit FromInteger(int64_t value, Cell& cell) const {
    cell = Cell::OfInt(value);
    return value >= target_.min && value <= target_.max ? Misfit::kNone : Misfit::kOutOfRange;
  }

 private:
  Misfit ToInteger(std::string_view text, Cell& cell) const;
  Misfit ToFloat(std::string_view text, Cell& cell) const;
  Misfit CheckDecimal(const Decimal& decimal) const;
  Misfit CheckString(std::string_view text) const;
  Misfit Shift(Temporal from, int64_t& value) const;
  Misfit Rounding(bool loses, Misfit misfit) const {
    return loses && !formats_.allow_rounding ? misfit : Misfit::kNone;
  }

  const Field& target_;
  const ColumnFormats& formats_;
  const TimeZone* source_zone_;
  const TimeZone* target_zone_;
  // The smallest step of time that the target holds, in microseconds.
  int64_t time_step_ = 1;
};

}  // namespace datax
