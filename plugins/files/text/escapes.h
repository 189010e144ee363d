#pragma once

#include <optional>
#include <span>

#include "plugins/files/text/dialect.h"

namespace datax {

// Undoes doubled quotes and, if the dialect has them, the backslash escapes of DataX's CSV library.
// Returns the value's length, or nothing if an escape is malformed.
std::optional<size_t> UnescapeInPlace(std::span<char> field, const Dialect& dialect);

}  // namespace datax
