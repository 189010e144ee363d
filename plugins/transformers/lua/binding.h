#pragma once

#include <lua.hpp>
#include <string_view>

#include "core/base/error.h"

namespace datax {

// A function for Lua to call, which turns an Error into one of Lua's.
template <lua_CFunction Function>
int Guarded(lua_State* lua) {
  try {
    return Function(lua);
  } catch (const Error& error) {
    return luaL_error(lua, "%s", error.what());
  }
}

// The object that the running function has as its first upvalue.
template <typename Object>
Object& Upvalue(lua_State* lua) {
  return *static_cast<Object*>(lua_touserdata(lua, lua_upvalueindex(1)));
}

inline std::string_view CheckText(lua_State* lua, int argument) {
  size_t size = 0;
  const char* data = luaL_checklstring(lua, argument, &size);
  return {data, size};
}

inline void PushText(lua_State* lua, std::string_view text) { lua_pushlstring(lua, text.data(), text.size()); }

}  // namespace datax
