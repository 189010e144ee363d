#include "plugins/postgresql/numeric.h"

#include <array>

#include "core/data/number.h"
#include "plugins/postgresql/wire.h"

namespace datax::pg {
namespace {

enum Sign : uint16_t { kPlus = 0, kMinus = 0x4000, kNan = 0xC000, kPlusInfinity = 0xD000, kMinusInfinite = 0xF000 };

constexpr int kBase = 10'000;
constexpr int kMostPlaces = 0x3FFF;
constexpr size_t kHeaderBytes = 8;

// The four characters of a digit, the first in the lowest byte.
uint32_t Characters(uint32_t digit) {
  const uint32_t halves = digit / 100 | (digit % 100) << 16;
  const uint32_t tens = (halves * 103 >> 10) & 0x000F000F;
  return tens | (halves - tens * 10) << 8 | 0x30303030;
}

}  // namespace

bool AppendNumericText(std::string_view binary, Buffer& out) {
  if (binary.size() < kHeaderBytes) return false;
  const int count = LoadBigEndian<uint16_t>(binary.begin());
  const int weight = LoadBigEndian<int16_t>(&binary[2]);
  const auto sign = LoadBigEndian<uint16_t>(&binary[4]);
  const int places = LoadBigEndian<uint16_t>(&binary[6]);
  if (binary.size() != kHeaderBytes + 2 * static_cast<size_t>(count)) return false;
  if (sign >= kNan) {
    out.Append(sign == kNan ? "NaN" : sign == kPlusInfinity ? "Infinity" : "-Infinity");
    return true;
  }
  const auto characters_at = [&](int index) {
    const bool stored = index >= 0 && index < count;
    return Characters(stored ? LoadBigEndian<uint16_t>(&binary[kHeaderBytes + 2 * static_cast<size_t>(index)]) : 0);
  };
  char* at = out.Reserve(static_cast<size_t>(4 * std::max(weight, 0) + places) + 8);
  const auto put = [&](uint32_t characters, int length) {
    std::memcpy(at, &characters, sizeof characters);
    at += length;
  };
  if (sign == kMinus) *at++ = '-';
  const uint32_t first = characters_at(weight < 0 ? -1 : 0);
  const int zeros = std::countr_zero((first ^ 0x30303030) | 0x01000000) / 8;
  put(first >> 8 * zeros, 4 - zeros);
  for (int index = 1; index <= weight; ++index) put(characters_at(index), 4);
  if (places > 0) *at++ = '.';
  for (int index = weight + 1, left = places; left > 0; ++index, left -= 4)
    put(characters_at(index), std::min(left, 4));
  out.EndAt(at);
  return true;
}

char* EncodeNumeric(std::string_view text, char* out) {
  Decimal decimal;
  ParseDecimal(text, decimal);
  Sign sign = decimal.negative ? kMinus : kPlus;
  if (decimal.kind == Decimal::Kind::kNan) sign = kNan;
  if (decimal.kind == Decimal::Kind::kInfinite) sign = decimal.negative ? kMinusInfinite : kPlusInfinity;

  // `power` is that of the next decimal digit. Zeros at either end are left out, since they can be past counting.
  int power = static_cast<int>(decimal.whole.size()) + decimal.exponent - 1;
  int weight = power >> 2;
  int digit = 0;
  char* const digits = out + kHeaderBytes;
  char* at = digits;
  char* end = digits;
  const auto finish_digit = [&] {
    if (digit == 0 && at == digits) {
      --weight;
      return;
    }
    at = StoreBigEndian(static_cast<uint16_t>(digit), at);
    if (digit != 0) end = at;
    digit = 0;
  };
  for (const std::string_view part : {decimal.whole, decimal.fraction}) {
    for (const char character : part) {
      digit = digit * 10 + (character - '0');
      if ((power-- & 3) == 0) finish_digit();
    }
  }
  static constexpr std::array kPadding{10, 100, 1000, kBase};
  digit *= kPadding[static_cast<size_t>(power & 3)];
  if (digit != 0) finish_digit();
  // Only a job that allows rounding gets here with so small a number.
  if (end == digits || weight < INT16_MIN) {
    end = digits;
    weight = 0;
  }
  out = StoreBigEndian(static_cast<uint16_t>((end - digits) / 2), out);
  out = StoreBigEndian(static_cast<int16_t>(weight), out);
  out = StoreBigEndian(static_cast<uint16_t>(sign), out);
  StoreBigEndian(static_cast<uint16_t>(std::min(decimal.scale(), kMostPlaces)), out);
  return end;
}

}  // namespace datax::pg
