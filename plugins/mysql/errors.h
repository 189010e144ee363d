#pragma once

#include <string_view>

#include "plugins/sql/sql_error.h"

namespace datax::mysql {

// An error or a warning from the server or the client library.
class ServerError : public sql::SqlError {
 public:
  // A code that is not known here has the kind `otherwise`.
  ServerError(unsigned number, std::string_view message, ErrorKind otherwise);

  // The kind for an unknown code with this SQLSTATE.
  static ErrorKind KindOfState(std::string_view state);

  unsigned code;
};

bool IsDuplicateKey(unsigned code);
// LOAD DATA LOCAL is switched off or unknown.
bool IsLoadDataRefusal(unsigned code);
// A warning about the statement rather than about a row.
bool IsHarmless(unsigned code);

}  // namespace datax::mysql
