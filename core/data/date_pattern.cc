#include "core/data/date_pattern.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <span>

#include "core/base/error.h"
#include "core/data/temporal_scanner.h"

namespace datax {
namespace {

constexpr std::array<std::string_view, 12> kMonths{"January",   "February", "March",    "April",
                                                   "May",       "June",     "July",     "August",
                                                   "September", "October",  "November", "December"};
// From the weekday of 2000-01-01.
constexpr std::array<std::string_view, 7> kWeekdays{"Saturday",  "Sunday",   "Monday", "Tuesday",
                                                    "Wednesday", "Thursday", "Friday"};
constexpr std::array<std::string_view, 2> kHalves{"AM", "PM"};

// Takes a name, whole or as its first three letters. `number` counts from 1.
bool TakeName(TemporalScanner& in, std::span<const std::string_view> names, int& number) {
  const auto found = std::ranges::find_if(
      names, [&](std::string_view name) { return in.TakeWord(name) || in.TakeWord(name.substr(0, 3)); });
  number = static_cast<int>(found - names.begin()) + 1;
  return found != names.end();
}

char* PutName(std::string_view name, size_t count, char* out) {
  return std::ranges::copy(count >= 4 ? name : name.substr(0, 3), out).out;
}

char* PutPadded(int64_t value, size_t width, char* out) {
  // Nearly every part of a date fills two or four places.
  if (value >= 0 && ((width == 2 && value < 100) || (width == 4 && value < 10000))) {
    auto rest = static_cast<uint32_t>(value);
    for (size_t place = width; place-- > 0; rest /= 10) out[place] = static_cast<char>('0' + rest % 10);
    return out + width;
  }
  const fmt::format_int digits(value);
  out = std::fill_n(out, width > digits.size() ? width - digits.size() : 0, '0');
  return std::copy_n(digits.data(), digits.size(), out);
}

char* PutOffset(char letter, size_t count, int offset_seconds, char* out) {
  if (letter == 'X' && offset_seconds == 0) return std::fill_n(out, 1, 'Z');
  const int minutes = std::abs(offset_seconds) / 60;
  *out++ = offset_seconds < 0 ? '-' : '+';
  out = PutPadded(minutes / 60, 2, out);
  if (letter == 'X' && count == 1 && minutes % 60 == 0) return out;
  if (letter == 'X' && count >= 3) *out++ = ':';
  return PutPadded(minutes % 60, 2, out);
}

}  // namespace

// What the parts have read so far.
struct DatePattern::Fields {
  // A number directly before another has a fixed width.
  bool Take(TemporalScanner& in, const Part& part, bool fixed_width) {
    const auto number = [&](int& value, size_t most) {
      const size_t width = std::min<size_t>(part.count, 9);
      return fixed_width ? in.Number(width, width, value) : in.Number(1, std::max(most, width), value);
    };
    has_date = has_date || part.letter == 'y' || part.letter == 'M' || part.letter == 'd';
    int weekday = 0;
    switch (part.letter) {
      case 'y': return TakeYear(in, part.count, fixed_width);
      case 'M': return part.IsNumeric() ? number(date.month, 2) : TakeName(in, kMonths, date.month);
      case 'd': return number(date.day, 2);
      case 'E': return TakeName(in, kWeekdays, weekday);
      case 'a': return TakeName(in, kHalves, half);
      case 'h': twelve_hours = true; [[fallthrough]];
      case 'H': return number(hour, 2);
      case 'm': return number(minute, 2);
      case 's': return number(second, 2);
      case 'S': return in.Fraction(fraction, cut, fixed_width ? part.count : std::string_view::npos);
      case 'X':
      case 'Z': return in.Offset(offset.emplace());
      default: return in.TakeWord(part.literal);
    }
  }

  bool TakeYear(TemporalScanner& in, size_t count, bool fixed_width) {
    const size_t before = in.rest().size();
    if (!in.Number(count == 2 ? 2 : 4, count == 2 && fixed_width ? 2 : 4, date.year)) return false;
    // POSIX's pivot, since Java's moves with today's date.
    if (before - in.rest().size() == 2) date.year += date.year < 69 ? 2000 : 1900;
    return date.year > 0;
  }

  std::optional<Temporal> Result() const {
    // Java also reads 13 to 23 under "hh", and many jobs rely on it.
    const bool on_twelve_hour_clock = twelve_hours && half != 0 && hour <= 12;
    const int hours = on_twelve_hour_clock ? hour % 12 + (half - 1) * 12 : hour;
    if (hours > 23 || minute > 59 || second > 59) return std::nullopt;
    const int64_t micros = ((hours * 60 + minute) * 60 + second) * kMicrosPerSecond + fraction;
    if (!has_date && !offset) return Temporal{Type::kTime, micros, cut};
    const auto days = DaysFromCivil(date);
    const auto value = days ? TimestampFrom(*days, micros - offset.value_or(0) * kMicrosPerSecond) : std::nullopt;
    if (!value) return std::nullopt;
    return Temporal{offset ? Type::kInstant : Type::kTimestamp, *value, cut};
  }

  CivilDate date;
  int hour = 0;
  int minute = 0;
  int second = 0;
  int half = 0;
  int64_t fraction = 0;
  std::optional<int> offset;
  bool has_date = false;
  bool twelve_hours = false;
  bool cut = false;
};

bool DatePattern::Part::IsNumeric() const {
  return letter == 'M' ? count <= 2 : std::string_view("ydHhmsS").find(letter) != std::string_view::npos;
}

DatePattern::DatePattern(std::string pattern) : text_(std::move(pattern)) {
  bool quoted = false;
  for (size_t i = 0; i < text_.size(); ++i) {
    const char c = text_[i];
    if (c == '\'' && text_[i + 1] != '\'') {
      quoted = !quoted;
      continue;
    }
    if (c == '\'') ++i;
    const char letter = !quoted && IsLetter(c) ? c : '\0';
    if (letter != 0 && !Contains("yMdEaHhmsSXZ", {&letter, 1})) {
      throw Fatal("the date pattern {} has the letter {}, which is not supported; write one like yyyy-MM-dd HH:mm:ss",
                  Excerpt(text_), letter);
    }
    if (parts_.empty() || parts_.back().letter != letter) parts_.push_back({.letter = letter});
    ++parts_.back().count;
    parts_.back().literal += c;
  }
  if (quoted) throw Fatal("the date pattern {} has an unclosed quote", Excerpt(text_));
  if (std::ranges::none_of(parts_, &Part::letter)) {
    throw Fatal("the date pattern {} has no field; write a Java pattern like yyyy-MM-dd HH:mm:ss", Excerpt(text_));
  }
}

std::optional<Temporal> DatePattern::Parse(std::string_view text) const {
  TemporalScanner in(text);
  Fields fields;
  for (size_t i = 0; i < parts_.size(); ++i) {
    if (!fields.Take(in, parts_[i], i + 1 < parts_.size() && parts_[i + 1].IsNumeric())) return std::nullopt;
  }
  return in.AtEnd() ? fields.Result() : std::nullopt;
}

char* DatePattern::Format(int64_t wall_clock, int offset_seconds, char* out) const {
  const int64_t days = FloorDivide(wall_clock, kMicrosPerDay);
  const int64_t seconds = FloorModulo(wall_clock, kMicrosPerDay) / kMicrosPerSecond;
  const CivilDate date = CivilFromDays(days);
  for (const Part& part : parts_) {
    const size_t count = part.count;
    switch (part.letter) {
      case 'y': out = PutPadded(count == 2 ? date.year % 100 : date.year, count, out); break;
      case 'M':
        out = part.IsNumeric() ? PutPadded(date.month, count, out)
                               : PutName(kMonths[static_cast<size_t>(date.month - 1)], count, out);
        break;
      case 'd': out = PutPadded(date.day, count, out); break;
      case 'E': out = PutName(kWeekdays[static_cast<size_t>(FloorModulo(days, 7))], count, out); break;
      case 'a': out = PutName(kHalves[seconds < 12 * 3600 ? 0 : 1], count, out); break;
      case 'H': out = PutPadded(seconds / 3600, count, out); break;
      case 'h': out = PutPadded((seconds / 3600 + 11) % 12 + 1, count, out); break;
      case 'm': out = PutPadded(seconds / 60 % 60, count, out); break;
      case 's': out = PutPadded(seconds % 60, count, out); break;
      case 'S':
        std::fill_n(PutPadded(FloorModulo(wall_clock, kMicrosPerSecond), 6, out), count > 6 ? count - 6 : 0, '0');
        out += count;
        break;
      case 'X':
      case 'Z': out = PutOffset(part.letter, count, offset_seconds, out); break;
      default: out = std::ranges::copy(part.literal, out).out;
    }
  }
  return out;
}

}  // namespace datax
