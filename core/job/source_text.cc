#include "core/job/source_text.h"

#include <algorithm>
#include <array>

#include "core/base/strings.h"
#include "core/base/utf8.h"

namespace datax {
namespace {

using namespace std::string_view_literals;

// Chinese in GBK is pairs of high bytes; an accented letter in Windows-1252 mostly stands alone.
bool LooksLikeGbk(std::string_view text) {
  const auto is_high = [](char byte) { return static_cast<unsigned char>(byte) >= 0x80; };
  int balance = 0;
  for (size_t at = 0; at < text.size(); ++at) {
    if (!is_high(text[at])) continue;
    ++at;
    balance += at < text.size() && is_high(text[at]) ? 1 : -1;
  }
  return balance > 0;
}

void RefuseWideEncodings(std::string_view bytes) {
  const std::string_view start = bytes.substr(0, 4);
  const auto zeros = std::ranges::count(start, '\0');
  const bool is_32 = start == "\xFF\xFE\0\0"sv || start == "\0\0\xFE\xFF"sv || zeros == 3;
  if (is_32 || start.starts_with("\xFF\xFE") || start.starts_with("\xFE\xFF") ||
      (zeros == 2 && start.size() == 4 && (start[0] == '\0') == (start[2] == '\0'))) {
    throw Fatal("the file is in {}; save it as UTF-8", is_32 ? "UTF-32" : "UTF-16");
  }
}

}  // namespace

Error ErrorAt(std::string_view text, size_t offset, std::string_view problem) {
  const std::string_view before = text.substr(0, offset);
  return Fatal("line {}, column {}: {}", std::ranges::count(before, '\n') + 1,
               CountCharacters(before.substr(before.rfind('\n') + 1)) + 1, problem);
}

std::string CleanSourceText(std::string_view bytes) {
  RefuseWideEncodings(bytes);
  while (bytes.starts_with(kUtf8Bom)) bytes.remove_prefix(kUtf8Bom.size());
  // Old Windows programs end a file with Ctrl-Z.
  if (bytes.ends_with('\x1A')) bytes.remove_suffix(1);
  std::string text = ReplaceAll(bytes, "\r\n", "\n");
  if (!Contains(text, "\n")) std::ranges::replace(text, '\r', '\n');

  if (Trim(text).starts_with("```"))
    throw Fatal("the file starts with Markdown's ```; remove that line and its partner");
  if (const size_t zero = text.find('\0'); zero != std::string::npos) {
    throw ErrorAt(text, zero, "a zero byte: this is not a text file");
  }
  if (const size_t valid = ValidUtf8Prefix(text); valid < text.size()) {
    throw ErrorAt(text, valid,
                  fmt::format("the file is not UTF-8, and looks like {0}; convert it with: iconv -f {0} -t UTF-8",
                              LooksLikeGbk(text) ? "GBK" : "WINDOWS-1252"));
  }
  return text;
}

size_t LeadingSpace(std::string_view text) {
  static constexpr std::array kWideSpaces{"\u00A0"sv, "\u2002"sv, "\u2003"sv, "\u2009"sv,
                                          "\u200B"sv, "\u202F"sv, "\u3000"sv, kUtf8Bom};
  size_t length = 0;
  while (length < text.size()) {
    if (IsSpace(text[length])) {
      ++length;
      continue;
    }
    const auto* const wide = std::ranges::find_if(
        kWideSpaces, [&](std::string_view space) { return text.substr(length).starts_with(space); });
    if (wide == kWideSpaces.end()) break;
    length += wide->size();
  }
  return length;
}

std::string ExplainLookAlike(std::string_view text) {
  struct LookAlike {
    std::string_view characters;
    std::string_view name;
    std::string_view plain;
  };
  static constexpr auto kLookAlikes = std::to_array<LookAlike>({
      {"“”„«»＂", "a curly quote", "\""},
      {"‘’‚", "a curly quote", "'"},
      {"，、", "a full-width comma", ","},
      {"：", "a full-width colon", ":"},
      {"＝", "a full-width equals sign", "="},
      {"｛｝", "a full-width brace", "{ or }"},
      {"［］【】", "a full-width bracket", "[ or ]"},
      {"–—−－", "a long dash", "-"},
  });
  const std::string_view first = text.substr(0, text.empty() ? 0 : Utf8CharacterLength(text));
  for (const auto& [characters, name, plain] : kLookAlikes) {
    if (first.size() > 1 && Contains(characters, first)) return fmt::format("{} stands where {} belongs", name, plain);
  }
  return "";
}

}  // namespace datax
