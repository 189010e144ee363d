#include "plugins/transformers/lua/sandbox.h"

#include <cstdlib>

#include "core/base/stop.h"
#include "core/base/strings.h"
#include "core/base/utf8.h"
#include "plugins/transformers/hex_digest.h"

namespace datax {
namespace {

constexpr int kStepsPerCount = 128;

// Runs once, given the function that spends steps.
constexpr std::string_view kPrelude = R"lua(
local spend = ...

-- Finalizers and xpcall's handlers run where steps are not counted, so setmetatable and xpcall go too.
local kept = {}
for name in ([[_G _VERSION assert error ipairs math md5 next pairs pcall select sha1 string table tonumber tostring
               type utf8]]):gmatch("%S+") do
  kept[name] = true
end
for name in pairs(_G) do
  if not kept[name] then _G[name] = nil end
end
string.dump = nil

-- These can loop for as long as their arguments say, without an instruction or an allocation.
local function charge(library, name, cost)
  local original = library[name]
  library[name] = function(...)
    spend(cost(...))
    return original(...)
  end
end
local tonumber, type = tonumber, type
local function distance(from, to) return (tonumber(to or 0) or 0) + 0.0 - (tonumber(from or 0) or 0) end
local function length(list) return type(list) == "table" and #list or 0 end
local select = select
charge(string, "rep", function(_, count) return distance(0, count) / 16 end)
charge(table, "move", function(_, from, to) return distance(from, to) end)
charge(table, "remove", function(list, at) return at and distance(at, length(list)) or 0 end)
charge(table, "insert", function(list, at, ...) return select("#", ...) > 0 and distance(at, length(list)) or 0 end)

-- Each comparison is made in Lua, where it is counted.
local sort = table.sort
function table.sort(list, less)
  sort(list, less and function(a, b) return less(a, b) end or function(a, b) return a < b end)
end
)lua";

int Spend(lua_State* lua) {
  const double steps = std::min(luaL_checknumber(lua, 1), double{Budget::kSteps + 1});
  if (steps > 0) Upvalue<Budget>(lua).Spend(static_cast<int64_t>(steps));
  return 0;
}

template <DigestKind Kind>
int Digest(lua_State* lua) {
  PushText(lua, HexDigest(Kind, CheckText(lua, 1)).view());
  return 1;
}

// A script can raise any value, of any size.
std::string ErrorText(lua_State* lua) {
  constexpr size_t kLongest = 4096;
  if (lua_type(lua, -1) != LUA_TSTRING)
    return fmt::format("the script raised a {} as an error", luaL_typename(lua, -1));
  const std::string_view text = CheckText(lua, -1).substr(0, kLongest);
  return ReplaceAll(text.substr(0, ValidUtf8Prefix(text)), "\n", " ");
}

}  // namespace

Sandbox::Sandbox(const std::stop_token& stop)
    : stop_(stop), budget_(stop), search_(budget_), lua_(lua_newstate(Allocate, this), lua_close) {
  if (!lua_) throw std::bad_alloc();
  for (const auto& [name, open] : {luaL_Reg{LUA_GNAME, luaopen_base},
                                   {LUA_MATHLIBNAME, luaopen_math},
                                   {LUA_STRLIBNAME, luaopen_string},
                                   {LUA_TABLIBNAME, luaopen_table},
                                   {LUA_UTF8LIBNAME, luaopen_utf8}}) {
    luaL_requiref(lua(), name, open, 1);
  }
  lua_settop(lua(), 0);
  search_.Install(lua());
  lua_register(lua(), "md5", Digest<DigestKind::kMd5>);
  lua_register(lua(), "sha1", Digest<DigestKind::kSha1>);
  Load(kPrelude, "library");
  lua_pushlightuserdata(lua(), &budget_);
  lua_pushcclosure(lua(), Guarded<Spend>, 1);
  if (const auto failure = Call()) throw Fatal("cannot start Lua: {}", *failure);
}

void Sandbox::Load(std::string_view source, const std::string& name) {
  if (luaL_loadbufferx(lua(), source.data(), source.size(), ("=" + name).c_str(), "t") == LUA_OK) return;
  throw Fatal("{}", ErrorText(lua()));
}

std::optional<std::string> Sandbox::Call() {
  budget_.Reset();
  lua_sethook(lua(), CountSteps, LUA_MASKCOUNT, kStepsPerCount);
  const int status = lua_pcall(lua(), 1, LUA_MULTRET, 0);
  ThrowIfStopped(stop_);
  try {
    // The script may have caught the error that said so.
    budget_.Spend(0);
  } catch (const Error& error) {
    if (error.kind() == ErrorKind::kCancelled) throw;
    return error.what();
  }
  if (status == LUA_OK) return std::nullopt;
  if (status == LUA_ERRMEM) return fmt::format("the script needs more than {} MiB of memory", kMemoryBytes >> 20);
  return ErrorText(lua());
}

void* Sandbox::Allocate(void* sandbox, void* block, size_t old_size, size_t new_size) {
  size_t& allocated = static_cast<Sandbox*>(sandbox)->allocated_;
  // For a new block, Lua passes the kind of object as the old size.
  const size_t others = allocated - (block != nullptr ? old_size : 0);
  if (new_size > kMemoryBytes - others) return nullptr;
  void* moved = nullptr;
  if (new_size == 0) {
    std::free(block);
  } else {
    moved = std::realloc(block, new_size);
    if (moved == nullptr) return nullptr;
  }
  allocated = others + new_size;
  return moved;
}

void Sandbox::CountSteps(lua_State* lua, lua_Debug* /*event*/) {
  void* sandbox = nullptr;
  lua_getallocf(lua, &sandbox);
  try {
    static_cast<Sandbox*>(sandbox)->budget_.Spend(kStepsPerCount);
  } catch (const Error& error) {
    // Every instruction fails from now on, so a pcall only passes the error up.
    lua_sethook(lua, CountSteps, LUA_MASKCOUNT, 1);
    luaL_error(lua, "%s", error.what());
  }
}

}  // namespace datax
