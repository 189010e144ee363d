#pragma once

#include <string>
#include <string_view>

namespace datax {

inline constexpr std::string_view kUtf8Bom = "\xEF\xBB\xBF";

// The byte length of the first character of `text`, or 0 if it is not valid UTF-8. `text` is not empty.
size_t Utf8CharacterLength(std::string_view text);

// The length of the longest prefix that is valid UTF-8.
size_t ValidUtf8Prefix(std::string_view text);

inline bool IsValidUtf8(std::string_view text) { return ValidUtf8Prefix(text) == text.size(); }

constexpr bool IsUtf8Continuation(char byte) { return (static_cast<unsigned char>(byte) & 0xC0) == 0x80; }

// The number of characters in valid UTF-8.
size_t CountCharacters(std::string_view text);

void AppendUtf8(char32_t code_point, std::string& out);

}  // namespace datax
