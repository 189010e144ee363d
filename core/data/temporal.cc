#include "core/data/temporal.h"

#include <algorithm>
#include <charconv>
#include <chrono>
#include <cstdlib>

#include "core/data/temporal_scanner.h"

namespace datax {
namespace {

// The calendar repeats every 400 years, which carries std::chrono past its years of 16 bits.
constexpr int kYearsPerEra = 400;
constexpr int64_t kDaysPerEra = 146'097;

char* Put(std::string_view text, char* out) { return std::copy(text.begin(), text.end(), out); }

char* PutTwoDigits(int64_t value, char* out) {
  out[0] = static_cast<char>('0' + value / 10);
  out[1] = static_cast<char>('0' + value % 10);
  return out + 2;
}

// At least two digits.
char* PutNumber(int64_t value, char* out) {
  return value < 100 ? PutTwoDigits(value, out) : std::to_chars(out, out + 20, value).ptr;
}

char* PutCivil(CivilDate date, char* out) {
  const int year = date.year > 0 ? date.year : 1 - date.year;
  out = PutTwoDigits(year % 100, PutNumber(year / 100, out));
  *out++ = '-';
  out = PutTwoDigits(date.month, out);
  *out++ = '-';
  return PutTwoDigits(date.day, out);
}

char* PutOffset(int offset_seconds, char* out) {
  *out++ = offset_seconds < 0 ? '-' : '+';
  const int seconds = std::abs(offset_seconds);
  out = PutTwoDigits(seconds / 3600, out);
  if (seconds % 3600 != 0) out = PutTwoDigits(seconds / 60 % 60, Put(":", out));
  if (seconds % 60 != 0) out = PutTwoDigits(seconds % 60, Put(":", out));
  return out;
}

char* PutInfinity(int64_t value, char* out) { return Put(value > 0 ? "infinity" : "-infinity", out); }

// Reads ":mm[:ss[.fraction]]" after the hours.
std::optional<int64_t> ScanClock(TemporalScanner& in, int hours, bool& cut) {
  int minutes = 0;
  int seconds = 0;
  int64_t fraction = 0;
  if (!in.Take(':') || !in.Number(2, 2, minutes) || minutes > 59) return std::nullopt;
  if (in.Take(':')) {
    if (!in.Number(2, 2, seconds) || seconds > 59) return std::nullopt;
    if ((in.Take('.') || in.Take(',')) && !in.Fraction(fraction, cut)) return std::nullopt;
  }
  return ((int64_t{hours} * 60 + minutes) * 60 + seconds) * kMicrosPerSecond + fraction;
}

std::optional<Temporal> ScanTime(TemporalScanner in) {
  Temporal time{Type::kTime};
  const bool negative = in.Take('-');
  int hours = 0;
  if (!in.Number(1, 3, hours)) return std::nullopt;
  const auto micros = ScanClock(in, hours, time.cut);
  if (!micros || !in.AtEnd()) return std::nullopt;
  time.value = negative ? -*micros : *micros;
  return time;
}

bool ScanDate(TemporalScanner& in, CivilDate& date) {
  const size_t before = in.rest().size();
  if (!in.Number(4, 8, date.year)) return false;
  if (before - in.rest().size() == 8) {
    date = {date.year / 10000, date.year / 100 % 100, date.year % 100};
    return true;
  }
  const char separator = in.Peek();
  return (separator == '-' || separator == '/' || separator == '.') && in.Take(separator) &&
         in.Number(1, 2, date.month) && in.Take(separator) && in.Number(1, 2, date.day);
}

}  // namespace

std::optional<int64_t> DaysFromCivil(CivilDate date) {
  if (date.month < 1 || date.month > 12 || date.day < 1 || date.day > 31) return std::nullopt;
  const std::chrono::year_month_day day(std::chrono::year(date.year % kYearsPerEra),
                                        std::chrono::month(static_cast<unsigned>(date.month)),
                                        std::chrono::day(static_cast<unsigned>(date.day)));
  if (date.day > 28 && !day.ok()) return std::nullopt;
  return std::chrono::sys_days(day).time_since_epoch().count() + date.year / kYearsPerEra * kDaysPerEra -
         kUnixDaysAtOrigin;
}

CivilDate CivilFromDays(int64_t days) {
  const std::chrono::year_month_day day(
      std::chrono::sys_days(std::chrono::days(days % kDaysPerEra + kUnixDaysAtOrigin)));
  return {static_cast<int>(day.year()) + static_cast<int>(days / kDaysPerEra) * kYearsPerEra,
          static_cast<int>(static_cast<unsigned>(day.month())), static_cast<int>(static_cast<unsigned>(day.day()))};
}

// Flattened, because passing small structs and optionals between calls costs more than the parsing does.
[[gnu::flatten]] std::optional<Temporal> ParseTemporal(std::string_view text) {
  TemporalScanner in(text);
  CivilDate date;
  if (!ScanDate(in, date)) {
    if (EqualsIgnoreCase(text, "infinity")) return Temporal{Type::kTimestamp, kInfinity};
    if (EqualsIgnoreCase(text, "-infinity")) return Temporal{Type::kTimestamp, kMinusInfinity};
    return ScanTime(TemporalScanner(text));
  }
  if (date.year == 0) return std::nullopt;

  Temporal result{Type::kDate};
  int64_t micros = 0;
  if (!in.AtEnd() && in.rest() != " BC") {
    int hours = 0;
    if (!(in.Take(' ') || in.Take('T')) || !in.Number(1, 2, hours) || hours > 23) return std::nullopt;
    const auto clock = ScanClock(in, hours, result.cut);
    if (!clock) return std::nullopt;
    micros = *clock;
    result.type = Type::kTimestamp;
    if (!in.AtEnd() && in.rest() != " BC") {
      int offset = 0;
      in.Take(' ');
      if (!in.Offset(offset)) return std::nullopt;
      micros -= offset * kMicrosPerSecond;
      result.type = Type::kInstant;
    }
  }
  if (in.TakeWord(" BC")) date.year = 1 - date.year;
  auto value = in.AtEnd() ? DaysFromCivil(date) : std::nullopt;
  if (value && result.type != Type::kDate) value = TimestampFrom(*value, micros);
  if (!value) return std::nullopt;
  result.value = *value;
  return result;
}

[[gnu::flatten]] char* FormatDate(int64_t days, char* out) {
  if (days == kInfinity || days == kMinusInfinity) return PutInfinity(days, out);
  const CivilDate date = CivilFromDays(days);
  out = PutCivil(date, out);
  return date.year > 0 ? out : Put(" BC", out);
}

char* FormatTime(int64_t micros, char* out) {
  if (micros < 0) *out++ = '-';
  const int64_t seconds = std::abs(micros / kMicrosPerSecond);
  out = PutNumber(seconds / 3600, out);
  out = PutTwoDigits(seconds / 60 % 60, Put(":", out));
  out = PutTwoDigits(seconds % 60, Put(":", out));
  if (const int64_t fraction = std::abs(micros % kMicrosPerSecond); fraction != 0) {
    out =
        PutTwoDigits(fraction % 100, PutTwoDigits(fraction / 100 % 100, PutTwoDigits(fraction / 10000, Put(".", out))));
    while (out[-1] == '0') --out;
  }
  return out;
}

[[gnu::flatten]] char* FormatTimestamp(int64_t micros, std::optional<int> offset_seconds, char* out) {
  if (micros == kInfinity || micros == kMinusInfinity) return PutInfinity(micros, out);
  const CivilDate date = CivilFromDays(FloorDivide(micros, kMicrosPerDay));
  out = FormatTime(FloorModulo(micros, kMicrosPerDay), Put(" ", PutCivil(date, out)));
  if (offset_seconds) out = PutOffset(*offset_seconds, out);
  return date.year > 0 ? out : Put(" BC", out);
}

}  // namespace datax
