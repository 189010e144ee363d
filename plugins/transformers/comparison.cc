#include "plugins/transformers/comparison.h"

#include "core/data/convert.h"

namespace datax {
namespace {

std::partial_ordering CompareDecimals(const Decimal& a, const Decimal& b) {
  using enum Decimal::Kind;
  if (a.kind == kNan || b.kind == kNan) return std::partial_ordering::unordered;
  // Orders minus infinity, negative numbers, zero, positive numbers and infinity.
  const auto rank = [](const Decimal& number, const Decimal::Extent& extent) {
    return (number.kind == kInfinite ? 2 : extent.IsZero() ? 0 : 1) * (number.negative ? -1 : 1);
  };
  const Decimal::Extent first = a.extent();
  const Decimal::Extent second = b.extent();
  const int sign = rank(a, first);
  if (sign != rank(b, second) || sign % 2 == 0) return sign <=> rank(b, second);
  int difference = first.highest - second.highest;
  for (int power = first.highest; difference == 0 && power >= std::min(first.lowest, second.lowest); --power) {
    difference = a.DigitAt(power) - b.DigitAt(power);
  }
  return difference * sign <=> 0;
}

std::optional<Temporal> FromUnixMillis(int64_t millis) {
  constexpr int64_t kMillisPerDay = kMicrosPerDay / 1000;
  const auto instant =
      TimestampFrom(FloorDivide(millis, kMillisPerDay) - kUnixDaysAtOrigin, FloorModulo(millis, kMillisPerDay) * 1000);
  return instant ? std::optional<Temporal>({Type::kInstant, *instant}) : std::nullopt;
}

}  // namespace

Comparison::Comparison(const Settings& value, const ColumnFormats& formats)
    : setting_(value), formats_(formats), text_(value.Text()), is_null_(EqualsIgnoreCase(text_, "null")) {
  const std::string_view trimmed = Trim(text_);
  if (Decimal number; ParseDecimal(trimmed, number)) number_ = number;
  const Field whole_number{.type = Type::kInt64};
  const ColumnFormats exact;
  if (Cell cell; ValueConverter(whole_number, exact, nullptr).FromText(trimmed, cell) == Misfit::kNone) {
    integer_ = cell.AsInt();
  }
  temporal_ = integer_ ? FromUnixMillis(*integer_) : ParseTemporal(trimmed, formats);
}

void Comparison::Check(Type type) const {
  if (is_null_ || (IsNumber(type) ? number_.has_value() : !IsTemporal(type) || temporal_.has_value())) return;
  throw setting_.Invalid(fmt::format("must be {} for a column of type {}, not {}",
                                     IsNumber(type) ? "a number" : "a date, a time or milliseconds since 1970",
                                     TypeName(type), Excerpt(text_)));
}

void Comparison::Bind(const Column& column) {
  Check(column.type);
  type_ = column.type;
  cell_text_.emplace(column, formats_);
  if (!IsTemporal(type_) || is_null_) return;
  const Field target{.type = type_ == Type::kDate ? Type::kTimestamp : type_, .instant = column.instant};
  const ColumnFormats exact{.zone = formats_.zone};
  Cell cell;
  if (ValueConverter(target, exact, nullptr).FromTemporal(*temporal_, cell) != Misfit::kNone) {
    throw setting_.Invalid(fmt::format("is {}, which is not a valid {}", Excerpt(text_), TypeName(type_)));
  }
  moment_ = cell.AsInt();
}

std::partial_ordering Comparison::Compare(const Batch& batch, Cell cell) {
  if (type_ == Type::kInt64 && integer_) return cell.AsInt() <=> *integer_;
  if (!IsNumber(type_) && !IsTemporal(type_)) return cell_text_->Of(batch, cell, scratch_) <=> text_;
  if (is_null_) return std::partial_ordering::unordered;
  if (type_ == Type::kDate && cell.AsInt() != kInfinity && cell.AsInt() != kMinusInfinity) {
    if (moment_ == kInfinity || moment_ == kMinusInfinity) return 0 <=> moment_;
    return std::pair(cell.AsInt(), int64_t{0}) <=>
           std::pair(FloorDivide(moment_, kMicrosPerDay), FloorModulo(moment_, kMicrosPerDay));
  }
  if (IsTemporal(type_)) return cell.AsInt() <=> moment_;
  // A float counts as the number that it prints as, so that 0.1 equals 0.1.
  Decimal number;
  ParseDecimal(cell_text_->Of(batch, cell, scratch_), number);
  return CompareDecimals(number, *number_);
}

}  // namespace datax
