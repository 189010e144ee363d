#pragma once

#include <map>
#include <memory>
#include <string>

#include "plugins/transformers/lua/pattern.h"

struct lua_State;

namespace datax {

// string.find, match, gmatch and gsub, as Lua's manual defines them but within a Budget.
class StringSearch {
 public:
  explicit StringSearch(Budget& budget) : budget_(budget) {}

  // Replaces the string library's own. This object must outlive `lua`.
  void Install(lua_State* lua);

  Budget& budget() { return budget_; }
  // Shared, because a function that gsub calls may push the pattern out of the cache.
  std::shared_ptr<const Pattern> Compile(std::string_view text);

 private:
  Budget& budget_;
  std::map<std::string, std::shared_ptr<const Pattern>, std::less<>> cache_;
};

}  // namespace datax
