#pragma once

#include <string_view>

#include "core/data/batch.h"

namespace datax::sql {

// The text format of COPY and LOAD DATA: tabs between values, \N for NULL, and backslash escapes.
struct TabSeparatedStyle {
  // Bytes are written as hexadecimal digits after this prefix, if there is one, and else as they are.
  std::string_view hex_prefix;
  // If set, instants are written in this zone rather than their column's.
  const TimeZone* zone = nullptr;
  // Writes a single-precision float with a double's digits, for a server that reads it as a double first.
  bool widens_floats = false;
};

// Booleans are 1 and 0. An instant is written as its column's InstantStyle says.
void AppendTabSeparated(const Batch& batch, size_t begin, size_t end, const TabSeparatedStyle& style, Buffer& out);

}  // namespace datax::sql
