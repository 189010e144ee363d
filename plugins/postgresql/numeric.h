#pragma once

#include <string_view>

#include "core/base/buffer.h"

// PostgreSQL's binary numeric: a count of digits, the first one's power of 10,000, a sign, the number of decimal
// places to show, and then the digits in base 10,000. Each is 16 bits.
namespace datax::pg {

// Appends the text that the server would show. Returns false if `binary` is malformed.
bool AppendNumericText(std::string_view binary, Buffer& out);

// `text` is a decimal within numeric's range. Writes at most 12 + text.size() bytes, and returns their end.
char* EncodeNumeric(std::string_view text, char* out);

}  // namespace datax::pg
