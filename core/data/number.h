#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string_view>

#include "core/base/strings.h"

namespace datax {

// A number as written, in parts that point into its text.
struct Decimal {
  enum class Kind : uint8_t { kFinite, kNan, kInfinite };

  // The digit that multiplies 10^power.
  int DigitAt(int power) const {
    const int index = exponent - 1 - power;
    if (index >= 0) return index < std::ssize(fraction) ? fraction[static_cast<size_t>(index)] - '0' : 0;
    const auto from_left = std::ssize(whole) + index;
    return from_left >= 0 ? whole[static_cast<size_t>(from_left)] - '0' : 0;
  }

  // The powers of ten of the first and last digits that are not zero. For zero, highest < lowest.
  struct Extent {
    int highest = -1;
    int lowest = 0;
    bool IsZero() const { return highest < lowest; }
  };
  Extent extent() const {
    Extent extent{exponent + static_cast<int>(whole.size()) - 1, exponent - static_cast<int>(fraction.size())};
    while (!extent.IsZero() && DigitAt(extent.highest) == 0) --extent.highest;
    if (extent.IsZero()) return {};
    while (DigitAt(extent.lowest) == 0) ++extent.lowest;
    return extent;
  }
  // How many digits were written after the point.
  int scale() const { return std::max(0, static_cast<int>(fraction.size()) - exponent); }

  std::string_view whole;
  std::string_view fraction;
  int exponent = 0;
  bool negative = false;
  Kind kind = Kind::kFinite;
};

// Completes `decimal` from what follows its digits: an exponent, or the word NaN, Inf or Infinity.
bool ParseDecimalSuffix(std::string_view suffix, bool has_point, Decimal& decimal);

// Reads [sign] digits [. digits] [e [sign] digits], NaN and [sign] Infinity, without spaces.
inline bool ParseDecimal(std::string_view text, Decimal& decimal) {
  const char* at = text.data();
  const char* const end = at + text.size();
  const auto take_digits = [&] {
    const char* const begin = at;
    while (at != end && IsDigit(*at)) ++at;
    return std::string_view(begin, at);
  };
  decimal = {};
  if (at != end && (*at == '-' || *at == '+')) decimal.negative = *at++ == '-';
  decimal.whole = take_digits();
  const bool has_point = at != end && *at == '.';
  if (has_point) {
    ++at;
    decimal.fraction = take_digits();
  }
  if (at != end) return ParseDecimalSuffix({at, end}, has_point, decimal);
  return !decimal.whole.empty() || !decimal.fraction.empty();
}

// The magnitude of the part before the point, if it fits.
std::optional<uint64_t> WholePart(const Decimal& decimal);

// The nearest float or double to the text of `decimal`, unless it overflows or vanishes.
std::optional<double> NearestFloat(std::string_view text, const Decimal& decimal, bool single_precision);

// Whether `value`, rounded to as many digits as `decimal` has, is `decimal`.
bool KeepsEveryDigit(double value, const Decimal& decimal, bool single_precision);

// The shortest text that reads back as `value`, in at most 32 bytes.
char* FormatFloat(double value, bool single_precision, char* out);

}  // namespace datax
