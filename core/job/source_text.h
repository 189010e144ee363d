#pragma once

#include <string>
#include <string_view>

#include "core/base/error.h"

// What the readers of job files and variable files share. Their messages never quote the text, which holds passwords.
namespace datax {

// An error that reads "line L, column C: <problem>", for the character at byte `offset`.
Error ErrorAt(std::string_view text, size_t offset, std::string_view problem);

// `bytes` without a byte order mark, and with LF line ends. Throws, naming the encoding, unless they are UTF-8 text.
std::string CleanSourceText(std::string_view bytes);

// The byte length of the white space at the start of `text`, with the kinds that web pages and input methods leave.
size_t LeadingSpace(std::string_view text);

// If `text` starts with a look-alike of ASCII punctuation, such as a curly quote, says so. Otherwise empty.
std::string ExplainLookAlike(std::string_view text);

}  // namespace datax
