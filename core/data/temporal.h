#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "core/data/types.h"

namespace datax {

inline constexpr int64_t kMicrosPerSecond = 1'000'000;
inline constexpr int64_t kMicrosPerDay = 86'400 * kMicrosPerSecond;
// From 1970-01-01 to 2000-01-01, the origin of dates here. That origin lets 64 bits span all of PostgreSQL's range.
inline constexpr int64_t kUnixDaysAtOrigin = 10'957;

constexpr int64_t FloorDivide(int64_t value, int64_t by) { return value / by - (value % by < 0 ? 1 : 0); }
constexpr int64_t FloorModulo(int64_t value, int64_t by) { return value % by + (value % by < 0 ? by : 0); }

// In the proleptic Gregorian calendar; year 0 is 1 BC.
struct CivilDate {
  int year = 1970;
  int month = 1;
  int day = 1;
};

// Nothing for a day that does not exist.
std::optional<int64_t> DaysFromCivil(CivilDate date);
CivilDate CivilFromDays(int64_t days);
// Nothing if the result is out of range.
constexpr std::optional<int64_t> TimestampFrom(int64_t days, int64_t micros_of_day) {
  // Two days short of the limit, so that a zone's offset can still be added.
  constexpr int64_t kMostDays = kInfinity / kMicrosPerDay - 2;
  if (days > kMostDays || days < -kMostDays) return std::nullopt;
  return days * kMicrosPerDay + micros_of_day;
}

// A date, time, timestamp or instant, whichever a text turned out to hold.
struct Temporal {
  Type type = Type::kTimestamp;
  int64_t value = 0;
  // The text had digits finer than a microsecond.
  bool cut = false;
};

// Reads ISO 8601 and what databases print: a date, a time, or both with an optional offset; " BC"; "infinity".
// A date that starts with its year may also use slashes or dots, or be eight digits.
std::optional<Temporal> ParseTemporal(std::string_view text);

// Each writes at most 48 bytes, in the form that ParseTemporal reads, and returns their end.
char* FormatDate(int64_t days, char* out);
char* FormatTime(int64_t micros, char* out);
char* FormatTimestamp(int64_t micros, std::optional<int> offset_seconds, char* out);

}  // namespace datax
