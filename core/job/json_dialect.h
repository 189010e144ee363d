#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "core/base/json.h"

// JSON as DataX's users write it: comments; trailing, missing and doubled commas; single quotes; bare keys; line ends
// inside text; \xHH; and variables outside quotes. Text must be valid UTF-8.
namespace datax {

inline constexpr int kMaxJobDepth = 64;
inline constexpr size_t kMaxJobValues = 1'000'000;

// An error gives the line and column, and never quotes the text.
Json ParseJsonDialect(std::string_view text);

// A number as JSON if it would print the same again, and else as text: 1.10 and 007 keep their digits.
Json NumberOrText(std::string_view word);

// A word with a variable that stands outside quotes parses to a marker. In place of an object's members it is a marker
// under its own text as the key.
struct Unquoted {
  std::string text;
  bool is_members = false;
};
std::optional<Unquoted> AsUnquoted(const Json& value);

}  // namespace datax
