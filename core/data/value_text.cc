#include "core/data/value_text.h"

#include <algorithm>

#include "core/data/number.h"
#include "core/data/time_zone.h"

namespace datax {

ValueFormatter::ValueFormatter(const Column& column, const ColumnFormats& formats)
    : type_(column.type), instant_(column.instant) {
  if (formats.zone != nullptr) instant_.zone = formats.zone;
  const auto& pattern = type_ == Type::kDate ? formats.date : type_ == Type::kTime ? formats.time : formats.datetime;
  if (IsTemporal(type_) && pattern) {
    pattern_ = &*pattern;
    longest_ += pattern->longest();
  }
}

char* ValueFormatter::FormatOther(Cell cell, char* out) const {
  switch (type_) {
    case Type::kBool: return std::ranges::copy(std::string_view(cell.bits != 0 ? "true" : "false"), out).out;
    case Type::kUint64: return std::to_chars(out, out + longest_, cell.bits).ptr;
    case Type::kFloat32:
    case Type::kFloat64: return FormatFloat(cell.AsDouble(), type_ == Type::kFloat32, out);
    default: return FormatTemporal(cell.AsInt(), out);
  }
}

char* ValueFormatter::FormatTemporal(int64_t value, char* out) const {
  if (value == kInfinity || value == kMinusInfinity) return FormatDate(value, out);
  const bool is_instant = type_ == Type::kInstant;
  const int offset = is_instant && instant_.zone != nullptr ? instant_.zone->OffsetAt(value) : 0;
  value += offset * kMicrosPerSecond;
  if (pattern_ != nullptr) {
    // What a pattern would misstate (years BC, times outside a day) keeps the default form.
    constexpr int64_t kYearOne = -730'119 * kMicrosPerDay;
    auto wall_clock = type_ == Type::kDate ? TimestampFrom(value, 0) : value;
    if (type_ == Type::kTime) {
      wall_clock = value >= 0 && value < kMicrosPerDay ? TimestampFrom(-kUnixDaysAtOrigin, value) : std::nullopt;
    }
    if (wall_clock && *wall_clock >= kYearOne) return pattern_->Format(*wall_clock, offset, out);
  }
  if (type_ == Type::kDate) return FormatDate(value, out);
  if (type_ == Type::kTime) return FormatTime(value, out);
  // Without its offset, the first pass of an hour that repeats would read back as the second.
  const auto misreads = [&] {
    return instant_.zone != nullptr && instant_.zone->InstantOf(value) != value - offset * kMicrosPerSecond;
  };
  const bool with_offset = is_instant && (instant_.shows_offset || misreads());
  return FormatTimestamp(value, with_offset ? std::optional(offset) : std::nullopt, out);
}

std::string ValueText(const Batch& batch, const Column& column, size_t row) {
  if (IsVariableLength(column.type)) return std::string(batch.View(column.cells[row]));
  const ColumnFormats defaults;
  const ValueFormatter formatter(column, defaults);
  std::string text(formatter.longest(), '\0');
  text.resize(static_cast<size_t>(formatter.Format(column.cells[row], text.data()) - text.data()));
  return text;
}

std::optional<bool> ParseBool(std::string_view text) {
  for (const auto& [yes, no] : {std::pair{"true", "false"}, {"1", "0"}, {"t", "f"}, {"yes", "no"}, {"y", "n"}}) {
    if (EqualsIgnoreCase(text, yes)) return true;
    if (EqualsIgnoreCase(text, no)) return false;
  }
  return std::nullopt;
}

std::optional<Temporal> ParseTemporal(std::string_view text, const ColumnFormats& formats) {
  for (const auto* pattern : {&formats.datetime, &formats.date, &formats.time}) {
    if (!*pattern) continue;
    if (const auto value = (*pattern)->Parse(text)) return value;
  }
  for (const DatePattern& pattern : formats.extra) {
    if (const auto value = pattern.Parse(text)) return value;
  }
  return ParseTemporal(text);
}

}  // namespace datax
