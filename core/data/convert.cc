#include "core/data/convert.h"

#include <cstring>

#include "core/base/utf8.h"
#include "core/data/time_zone.h"
#include "core/data/value_text.h"

namespace datax {

ValueConverter::ValueConverter(const Field& target, const ColumnFormats& formats, const TimeZone* source_zone)
    : target_(target),
      formats_(formats),
      source_zone_(formats.zone != nullptr ? formats.zone : source_zone),
      target_zone_(formats.zone != nullptr ? formats.zone : target.instant.zone) {
  for (int digits = std::max(target.scale, 0); digits < 6; ++digits) time_step_ *= 10;
}

// Flattened, because it runs for each cell.
[[gnu::flatten]] Misfit ValueConverter::FromText(std::string_view text, Cell& cell) const {
  if (target_.type == Type::kText || target_.type == Type::kBytes) return CheckString(text);
  const std::string_view trimmed = Trim(text);
  switch (target_.type) {
    case Type::kInt64:
    case Type::kUint64: return ToInteger(trimmed, cell);
    case Type::kFloat32:
    case Type::kFloat64: return ToFloat(trimmed, cell);
    case Type::kDecimal: {
      cell = Cell::OfSpan(cell.offset() + static_cast<size_t>(trimmed.data() - text.data()), trimmed.size());
      Decimal decimal;
      return ParseDecimal(trimmed, decimal) ? CheckDecimal(decimal) : Misfit::kMalformed;
    }
    case Type::kBool: {
      const auto value = ParseBool(trimmed);
      cell = Cell::OfInt(value.value_or(false) ? 1 : 0);
      return value ? Misfit::kNone : Misfit::kMalformed;
    }
    default: {
      const auto temporal = ParseTemporal(trimmed, formats_);
      return temporal ? FromTemporal(*temporal, cell) : Misfit::kMalformed;
    }
  }
}

Misfit ValueConverter::ToInteger(std::string_view text, Cell& cell) const {
  if (int64_t value = 0; target_.type == Type::kInt64) {
    const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
    if (error == std::errc() && end == text.end()) return FromInteger(value, cell);
  }
  Decimal decimal;
  if (!ParseDecimal(text, decimal)) return Misfit::kMalformed;
  if (decimal.extent().lowest < 0 && !formats_.allow_rounding) return Misfit::kLosesDigits;
  const auto magnitude = WholePart(decimal);
  if (!magnitude) return Misfit::kOutOfRange;
  if (target_.type == Type::kUint64) {
    cell.bits = *magnitude;
    return (decimal.negative && *magnitude != 0) || *magnitude > target_.max_unsigned ? Misfit::kOutOfRange
                                                                                      : Misfit::kNone;
  }
  if (*magnitude > uint64_t{kInfinity} + (decimal.negative ? 1 : 0)) return Misfit::kOutOfRange;
  return FromInteger(static_cast<int64_t>(decimal.negative ? 0 - *magnitude : *magnitude), cell);
}

Misfit ValueConverter::ToFloat(std::string_view text, Cell& cell) const {
  const bool single_precision = target_.type == Type::kFloat32;
  Decimal decimal;
  if (!ParseDecimal(text, decimal)) return Misfit::kMalformed;
  if (const Misfit misfit = CheckDecimal(decimal); misfit != Misfit::kNone) return misfit;
  const auto value = NearestFloat(text, decimal, single_precision);
  if (!value) return Misfit::kOutOfRange;
  cell = Cell::OfDouble(*value);
  return Rounding(!KeepsEveryDigit(*value, decimal, single_precision), Misfit::kLosesDigits);
}

Misfit ValueConverter::CheckDecimal(const Decimal& decimal) const {
  if (decimal.kind != Decimal::Kind::kFinite) {
    return target_.allows_nan_and_infinity ? Misfit::kNone : Misfit::kOutOfRange;
  }
  const bool fits_as_written = decimal.exponent == 0 && std::ssize(decimal.whole) <= target_.integer_digits &&
                               std::ssize(decimal.fraction) <= target_.scale;
  if (fits_as_written) return Misfit::kNone;
  const Decimal::Extent extent = decimal.extent();
  if (extent.IsZero()) return Misfit::kNone;
  if (extent.highest >= target_.integer_digits) return Misfit::kOutOfRange;
  return Rounding(-extent.lowest > target_.scale, Misfit::kLosesDigits);
}

Misfit ValueConverter::CheckString(std::string_view text) const {
  const auto limit = static_cast<size_t>(target_.max_length);
  if (text.size() > limit && (target_.type == Type::kBytes || CountCharacters(text) > limit)) return Misfit::kTooLong;
  const bool has_nul = !target_.allows_nul_character && std::memchr(text.data(), 0, text.size()) != nullptr;
  return has_nul ? Misfit::kHasNul : Misfit::kNone;
}

Misfit ValueConverter::FromTemporal(Temporal temporal, Cell& cell) const {
  if (temporal.cut && !formats_.allow_rounding) return Misfit::kLosesDigits;
  int64_t value = temporal.value;
  if (value == kInfinity || value == kMinusInfinity) {
    cell = Cell::OfInt(value);
    return IsTemporal(target_.type) && target_.type != Type::kTime && target_.allows_nan_and_infinity
               ? Misfit::kNone
               : Misfit::kOutOfRange;
  }
  if (temporal.type != target_.type) {
    if (const Misfit misfit = Shift(temporal, value); misfit != Misfit::kNone) return misfit;
  }
  if (time_step_ != 1 && IsTemporal(target_.type) && target_.type != Type::kDate && value % time_step_ != 0) {
    if (!formats_.allow_rounding) return Misfit::kLosesDigits;
    value -= FloorModulo(value, time_step_);
  }
  return FromInteger(value, cell);
}

// Changes a value's type, by way of its wall clock. An integer target gets milliseconds since 1970, as in DataX.
Misfit ValueConverter::Shift(Temporal from, int64_t& value) const {
  if (from.type == Type::kTime) return Misfit::kMalformed;
  const auto start = from.type == Type::kDate ? TimestampFrom(from.value, 0) : from.value;
  if (!start) return Misfit::kOutOfRange;
  value = *start;

  if (target_.type == Type::kInstant || target_.type == Type::kInt64) {
    // A target without a zone takes the source's, which is the one that the way back would use.
    const TimeZone* zone = target_zone_ != nullptr ? target_zone_ : source_zone_;
    const auto instant = from.type != Type::kInstant && zone != nullptr ? zone->InstantOf(value) : value;
    if (!instant) return Misfit::kSkippedTime;
    value = *instant;
    if (target_.type == Type::kInstant) return Misfit::kNone;
    value = FloorDivide(*instant, 1000) + kUnixDaysAtOrigin * (kMicrosPerDay / 1000);
    return Rounding(*instant % 1000 != 0, Misfit::kLosesDigits);
  }

  // An instant from a file has no database of its own, so it takes the target's zone.
  const TimeZone* zone = source_zone_ != nullptr ? source_zone_ : target_zone_;
  if (from.type == Type::kInstant && zone != nullptr) value += zone->OffsetAt(value) * kMicrosPerSecond;
  if (target_.type == Type::kTimestamp) return Misfit::kNone;
  const int64_t days = FloorDivide(value, kMicrosPerDay);
  const int64_t time_of_day = FloorModulo(value, kMicrosPerDay);
  value = target_.type == Type::kDate ? days : time_of_day;
  return Rounding(target_.type == Type::kDate ? time_of_day != 0 : days != -kUnixDaysAtOrigin, Misfit::kLosesTime);
}

}  // namespace datax
