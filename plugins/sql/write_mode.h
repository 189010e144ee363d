#pragma once

#include <string>
#include <vector>

#include "core/job/settings.h"

namespace datax::sql {

// What happens to a row whose key the table already has.
struct WriteMode {
  enum class Kind {
    kInsert,   // it is dirty
    kIgnore,   // it is left out
    kReplace,  // it takes the old row's place
    kUpdate,   // its columns overwrite the old row's
  };

  // Reads "insert", "insert ignore", "replace", "update" and "update(a, b)".
  static WriteMode Parse(const Settings& setting);

  Kind kind = Kind::kInsert;
  // SQL names. Empty for the table's own keys.
  std::vector<std::string> keys;
};

}  // namespace datax::sql
