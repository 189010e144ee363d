#pragma once

#include <stop_token>
#include <string_view>

namespace datax {

// Writes `lines` without letting another task's come between them. Ends, by throwing, if `stop` does while the
// other end of a pipe is not reading. `name` is for messages.
void WriteLines(int descriptor, std::string_view name, std::string_view lines, const std::stop_token& stop);

}  // namespace datax
