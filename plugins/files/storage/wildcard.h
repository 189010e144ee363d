#pragma once

#include <string_view>

namespace datax {

// How a path compares with one of DataX's patterns: `*` is any text, slashes too, and `?` is one character or none.
struct WildcardMatch {
  bool whole = false;
  // A longer path that starts like this one could match.
  bool prefix = false;
};

WildcardMatch MatchWildcard(std::string_view pattern, std::string_view path);

}  // namespace datax
