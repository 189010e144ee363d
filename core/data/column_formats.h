#pragma once

#include <optional>
#include <vector>

#include "core/data/date_pattern.h"

namespace datax {

// A job's `common.column` settings.
struct ColumnFormats {
  // Without a pattern, values are written as ISO 8601. They are read by each pattern in turn, then as ISO 8601.
  std::optional<DatePattern> datetime;
  std::optional<DatePattern> date;
  std::optional<DatePattern> time;
  std::vector<DatePattern> extra;
  // Relates wall clocks to instants. If null, the zone of the database that holds the instant does.
  const TimeZone* zone = nullptr;
  // Lets a value lose digits, or its time of day, on the way into a narrower column.
  bool allow_rounding = false;
};

}  // namespace datax
