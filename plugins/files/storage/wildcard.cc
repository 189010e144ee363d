#include "plugins/files/storage/wildcard.h"

#include <string>

#include "core/base/utf8.h"

namespace datax {

WildcardMatch MatchWildcard(std::string_view pattern, std::string_view path) {
  // reached[i] is set if the path so far can match the first i bytes of the pattern.
  std::string reached(pattern.size() + 1, 0);
  const auto pass_wildcards = [&] {
    for (size_t i = 0; i < pattern.size(); ++i) {
      if (reached[i] != 0 && (pattern[i] == '*' || pattern[i] == '?')) reached[i + 1] = 1;
    }
  };
  reached[0] = 1;
  pass_wildcards();
  for (const char byte : path) {
    for (size_t i = pattern.size(); i > 0; --i) {
      const char wanted = pattern[i - 1];
      const bool stays = reached[i] != 0 && (wanted == '*' || (wanted == '?' && IsUtf8Continuation(byte)));
      const bool advances = reached[i - 1] != 0 && (wanted == byte || wanted == '?');
      reached[i] = stays || advances ? 1 : 0;
    }
    reached[0] = 0;
    pass_wildcards();
  }
  return {.whole = reached.back() != 0, .prefix = reached.find('\1') != std::string::npos};
}

}  // namespace datax
