#pragma once

#include <string>
#include <string_view>

namespace datax {

// Rewrites what RE2 spells differently from Java. Throws for what RE2 would accept with another meaning;
// what it lacks altogether is left for it to refuse.
std::string JavaRegexToRe2(std::string_view pattern);

}  // namespace datax
