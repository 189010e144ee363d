#pragma once

#include <memory>
#include <optional>
#include <string>

#include "plugins/transformers/lua/binding.h"
#include "plugins/transformers/lua/string_search.h"

namespace datax {

// A Lua interpreter that can only compute, within limits of memory and work.
class Sandbox {
 public:
  static constexpr size_t kMemoryBytes = size_t{256} << 20;

  explicit Sandbox(const std::stop_token& stop);
  Sandbox(const Sandbox&) = delete;
  Sandbox& operator=(const Sandbox&) = delete;

  lua_State* lua() { return lua_.get(); }

  // Pushes `source` as a function. Throws if it is not valid Lua text.
  void Load(std::string_view source, const std::string& name);
  // Calls the function that lies below one argument on the stack, and leaves all its results there.
  // Returns the reason if it fails. Throws if the job stops.
  std::optional<std::string> Call();

 private:
  static void* Allocate(void* sandbox, void* block, size_t old_size, size_t new_size);
  static void CountSteps(lua_State* lua, lua_Debug* event);

  std::stop_token stop_;
  Budget budget_;
  StringSearch search_;
  size_t allocated_ = 0;
  std::unique_ptr<lua_State, void (*)(lua_State*)> lua_;
};

}  // namespace datax
