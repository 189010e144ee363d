#include "core/base/utf8.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>

namespace datax {
namespace {

constexpr size_t kBlock = 32;

bool IsAsciiBlock(const char* bytes) {
  std::array<uint64_t, kBlock / 8> words{};
  std::memcpy(words.data(), bytes, kBlock);
  return ((words[0] | words[1] | words[2] | words[3]) & 0x8080808080808080) == 0;
}

}  // namespace

size_t Utf8CharacterLength(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text[0]);
  if (lead < 0x80) return 1;
  const size_t length = lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : 4;
  if (lead < 0xC2 || lead > 0xF4 || text.size() < length) return 0;
  // The second byte's range rules out overlong forms, surrogates and code points past U+10FFFF.
  const auto second = static_cast<unsigned char>(text[1]);
  const int lowest = lead == 0xE0 ? 0xA0 : lead == 0xF0 ? 0x90 : 0x80;
  const int highest = lead == 0xED ? 0x9F : lead == 0xF4 ? 0x8F : 0xBF;
  if (second < lowest || second > highest) return 0;
  for (size_t i = 2; i < length; ++i) {
    if (!IsUtf8Continuation(text[i])) return 0;
  }
  return length;
}

size_t ValidUtf8Prefix(std::string_view text) {
  size_t at = 0;
  while (at < text.size()) {
    if (at + kBlock <= text.size() && IsAsciiBlock(text.data() + at)) {
      at += kBlock;
      continue;
    }
    for (const size_t end = std::min(at + kBlock, text.size()); at < end;) {
      const size_t length = Utf8CharacterLength({text.data() + at, text.size() - at});
      if (length == 0) return at;
      at += length;
    }
  }
  return at;
}

size_t CountCharacters(std::string_view text) {
  return text.size() - static_cast<size_t>(std::ranges::count_if(text, IsUtf8Continuation));
}

void AppendUtf8(char32_t code_point, std::string& out) {
  static constexpr std::array<char32_t, 4> kLeads{0x00, 0xC0, 0xE0, 0xF0};
  const size_t extra = code_point < 0x80 ? 0 : code_point < 0x800 ? 1 : code_point < 0x10000 ? 2 : 3;
  out += static_cast<char>(kLeads[extra] | code_point >> (6 * extra));
  for (size_t i = extra; i-- > 0;) out += static_cast<char>(0x80 | ((code_point >> (6 * i)) & 0x3F));
}

}  // namespace datax
