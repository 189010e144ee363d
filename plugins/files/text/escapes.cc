#include "plugins/files/text/escapes.h"

#include <algorithm>
#include <charconv>

#include "core/base/utf8.h"

namespace datax {
namespace {

std::optional<char32_t> TakeNumber(std::string_view& rest, size_t digits, int base) {
  uint32_t value = 0;
  if (rest.size() < digits) return std::nullopt;
  if (std::from_chars(rest.begin(), rest.begin() + digits, value, base).ptr != rest.begin() + digits)
    return std::nullopt;
  rest.remove_prefix(digits);
  return value;
}

// Four hexadecimal digits, or two such escapes for a surrogate pair.
std::optional<char32_t> TakeUtf16(std::string_view& rest) {
  const auto first = TakeNumber(rest, 4, 16);
  if (!first || *first < 0xD800 || *first > 0xDFFF) return first;
  if (*first > 0xDBFF || !rest.starts_with("\\u")) return std::nullopt;
  rest.remove_prefix(2);
  const auto second = TakeNumber(rest, 4, 16);
  if (!second || *second < 0xDC00 || *second > 0xDFFF) return std::nullopt;
  return 0x10000 + ((*first - 0xD800) << 10) + (*second - 0xDC00);
}

// Takes what follows a backslash. The result is never longer than the escape.
std::optional<std::string> TakeEscape(std::string_view& rest) {
  constexpr std::string_view kLetters = "nrtbfeva";
  constexpr std::string_view kControls = "\n\r\t\b\f\x1B\v\a";
  if (rest.empty()) return std::nullopt;
  const char letter = rest.front();
  const bool is_octal = letter >= '0' && letter <= '7';
  if (!is_octal) rest.remove_prefix(1);
  std::optional<char32_t> code;
  if (is_octal || letter == 'o') {
    code = TakeNumber(rest, 3, 8);
  } else if (letter == 'd') {
    code = TakeNumber(rest, 3, 10);
  } else if (letter == 'x') {
    code = TakeNumber(rest, 2, 16);
  } else if (letter == 'u') {
    code = TakeUtf16(rest);
  } else {
    const size_t control = kLetters.find(letter);
    return std::string(1, control == std::string_view::npos ? letter : kControls[control]);
  }
  if (!code) return std::nullopt;
  std::string character;
  AppendUtf8(*code, character);
  return character;
}

}  // namespace

std::optional<size_t> UnescapeInPlace(std::span<char> field, const Dialect& dialect) {
  char* out = field.data();
  for (std::string_view rest(field.data(), field.size()); !rest.empty();) {
    const char c = rest.front();
    rest.remove_prefix(c == dialect.quote ? 2 : 1);
    if (c != '\\' || !dialect.backslash_escapes) {
      *out++ = c;
    } else if (const auto character = TakeEscape(rest)) {
      out = std::ranges::copy(*character, out).out;
    } else {
      return std::nullopt;
    }
  }
  return static_cast<size_t>(out - field.data());
}

}  // namespace datax
