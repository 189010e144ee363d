#pragma once

#include <map>
#include <memory>
#include <string>

#include "core/base/json.h"
#include "core/job/variables.h"

namespace datax {

// A job without its secrets, and the variables that it then needs.
struct ShareableJob {
  std::shared_ptr<const Json> document;
  // By name, the values that may be shown.
  std::map<std::string, std::string> plain;
  // By name, where the user finds each value that belongs in a Secret.
  std::map<std::string, std::string> secret;
};

// Replaces each secret of `document` by a new variable. Of the variables' values, only `public_values` may be shown,
// and only where they hold no secret. `all_values` has those and the private ones.
ShareableJob MoveSecretsOut(Json document, const Variables& public_values, const Variables& all_values);

}  // namespace datax
