#include "core/data/number.h"

#include <fast_float/fast_float.h>
#include <fmt/compile.h>

#include <charconv>
#include <cmath>
#include <limits>

namespace datax {

bool ParseDecimalSuffix(std::string_view suffix, bool has_point, Decimal& decimal) {
  // Past any database's decimals, and small enough that sums of powers cannot overflow.
  constexpr int kLargestExponent = 200'000;
  if (decimal.whole.empty() && decimal.fraction.empty()) {
    const bool is_nan = EqualsIgnoreCase(suffix, "nan");
    decimal.kind = is_nan ? Decimal::Kind::kNan : Decimal::Kind::kInfinite;
    return !has_point && (is_nan || EqualsIgnoreCase(suffix, "infinity") || EqualsIgnoreCase(suffix, "inf"));
  }
  if (suffix.front() != 'e' && suffix.front() != 'E') return false;
  suffix.remove_prefix(suffix.size() > 2 && suffix[1] == '+' && IsDigit(suffix[2]) ? 2 : 1);
  const auto [end, error] = std::from_chars(suffix.begin(), suffix.end(), decimal.exponent);
  return error == std::errc() && end == suffix.end() && decimal.exponent >= -kLargestExponent &&
         decimal.exponent <= kLargestExponent;
}

std::optional<uint64_t> WholePart(const Decimal& decimal) {
  if (decimal.kind != Decimal::Kind::kFinite) return std::nullopt;
  uint64_t value = 0;
  for (int power = decimal.extent().highest; power >= 0; --power) {
    if (__builtin_mul_overflow(value, 10, &value) || __builtin_add_overflow(value, decimal.DigitAt(power), &value)) {
      return std::nullopt;
    }
  }
  return value;
}

std::optional<double> NearestFloat(std::string_view text, const Decimal& decimal, bool single_precision) {
  if (text.starts_with('+')) text.remove_prefix(1);
  const auto read = [text](auto value) {
    fast_float::from_chars(text.begin(), text.end(), value);
    return static_cast<double>(value);
  };
  const double value = single_precision ? read(0.0F) : read(0.0);
  const bool lost = std::isinf(value) || (value == 0 && !decimal.extent().IsZero());
  if (lost && decimal.kind == Decimal::Kind::kFinite) return std::nullopt;
  return value;
}

bool KeepsEveryDigit(double value, const Decimal& decimal, bool single_precision) {
  const int always_kept =
      single_precision ? std::numeric_limits<float>::digits10 : std::numeric_limits<double>::digits10;
  const Decimal::Extent extent = decimal.extent();
  const int digits = extent.highest - extent.lowest + 1;
  if (digits <= always_kept) return true;
  const auto reads_as_given = [&](std::string_view text) {
    Decimal printed;
    if (!ParseDecimal(text, printed) || printed.extent().highest != extent.highest) return false;
    for (int power = std::min(extent.lowest, printed.extent().lowest); power <= extent.highest; ++power) {
      if (printed.DigitAt(power) != decimal.DigitAt(power)) return false;
    }
    return true;
  };
  // No double has more significant digits than this.
  constexpr int kMostDigits = 767;
  std::array<char, kMostDigits + 32> text;
  if (reads_as_given({text.data(), FormatFloat(value, single_precision, text.data())})) return true;
  return digits <= kMostDigits &&
         reads_as_given(
             {text.data(),
              std::to_chars(text.begin(), text.end(), value, std::chars_format::scientific, digits - 1).ptr});
}

char* FormatFloat(double value, bool single_precision, char* out) {
  if (!std::isfinite(value)) {
    const std::string_view word = std::isnan(value) ? "NaN" : value > 0 ? "Infinity" : "-Infinity";
    return std::copy(word.begin(), word.end(), out);
  }
  return single_precision ? fmt::format_to(out, FMT_COMPILE("{}"), static_cast<float>(value))
                          : fmt::format_to(out, FMT_COMPILE("{}"), value);
}

}  // namespace datax
