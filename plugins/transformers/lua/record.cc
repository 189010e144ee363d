#include "plugins/transformers/lua/record.h"

#include <array>

#include "core/base/utf8.h"
#include "core/data/convert.h"
#include "plugins/transformers/cell_text.h"
#include "plugins/transformers/lua/binding.h"

namespace datax {

template <int (Record::*Method)(lua_State*)>
int Record::Call(lua_State* lua) {
  if (lua_type(lua, 1) != LUA_TUSERDATA) throw Fatal("a record's methods are called with a colon, as in record:add(1)");
  return (Upvalue<Record>(lua).*Method)(lua);
}

void Record::Push(lua_State* lua) {
  // The metatable also holds the methods, which Get looks up.
  static constexpr auto kFunctions = std::to_array<luaL_Reg>({{"__index", Guarded<Call<&Record::Get>>},
                                                              {"__newindex", Guarded<Call<&Record::Set>>},
                                                              {"__len", Guarded<Call<&Record::Count>>},
                                                              {"add", Guarded<Call<&Record::Add>>},
                                                              {"insert", Guarded<Call<&Record::Insert>>},
                                                              {"copy", Guarded<Call<&Record::Copy>>},
                                                              {"remove", Guarded<Call<&Record::Remove>>},
                                                              {}});
  lua_newuserdatauv(lua, 0, 0);
  lua_newtable(lua);
  lua_pushlightuserdata(lua, this);
  luaL_setfuncs(lua, kFunctions.data(), 1);
  lua_setmetatable(lua, -2);
}

void Record::Load(Batch& batch, size_t row) {
  batch_ = &batch;
  arena_size_at_load_ = batch.arena().size();
  slots_.resize(batch.width());
  for (size_t i = 0; i < batch.width(); ++i) {
    const Column& column = batch.column(i);
    slots_[i] = {column.cells[row], column.instant, column.type, column.IsNull(row)};
  }
}

int Record::Get(lua_State* lua) {
  if (lua_type(lua, 2) == LUA_TSTRING) {
    if (luaL_getmetafield(lua, 1, lua_tostring(lua, 2)) != LUA_TNIL) return 1;
    throw Fatal("a record has no {}; it has record[0], #record, add, insert, copy and remove",
                Excerpt(CheckText(lua, 2)));
  }
  const Slot& slot = slots_[Index(lua, 2)];
  if (slot.is_null) {
    lua_pushnil(lua);
  } else if (slot.type == Type::kBool) {
    lua_pushboolean(lua, slot.cell.bits != 0 ? 1 : 0);
  } else if (slot.type == Type::kInt64 || (slot.type == Type::kUint64 && slot.cell.AsInt() >= 0)) {
    lua_pushinteger(lua, slot.cell.AsInt());
  } else if (IsFloat(slot.type)) {
    double value = slot.cell.AsDouble();
    if (slot.type == Type::kFloat32) {
      // By way of its digits, so that 0.1 is not 0.10000000149.
      const std::string_view digits = TextOf(slot);
      std::from_chars(digits.begin(), digits.end(), value);
    }
    lua_pushnumber(lua, value);
  } else {
    PushText(lua, TextOf(slot));
  }
  return 1;
}

int Record::Set(lua_State* lua) {
  Slot& slot = slots_[Index(lua, 2)];
  slot = FromLua(lua, 3, slot);
  return 0;
}

int Record::Count(lua_State* lua) {
  lua_pushinteger(lua, std::ssize(slots_));
  return 1;
}

int Record::Add(lua_State* lua) {
  InsertSlot(slots_.size(), FromLua(lua, 2, {}));
  return 0;
}

int Record::Insert(lua_State* lua) {
  const size_t index = Index(lua, 2, 1);
  InsertSlot(index, FromLua(lua, 3, {}));
  return 0;
}

int Record::Copy(lua_State* lua) {
  Slot slot = slots_[Index(lua, 2)];
  const size_t index = Index(lua, 3, 1);
  if (IsVariableLength(slot.type) && !slot.is_null) {
    // The bytes are copied too, so that the limits on a row and a batch count them.
    scratch_.Clear();
    scratch_.Append(batch_->View(slot.cell));
    slot.cell = Store(scratch_.view());
  }
  InsertSlot(index, slot);
  return 0;
}

int Record::Remove(lua_State* lua) {
  slots_.erase(slots_.begin() + static_cast<ptrdiff_t>(Index(lua, 2)));
  return 0;
}

size_t Record::Index(lua_State* lua, int argument, size_t extra) const {
  const lua_Integer index = luaL_checkinteger(lua, argument);
  if (index >= 0 && static_cast<size_t>(index) < slots_.size() + extra) return static_cast<size_t>(index);
  throw Fatal("there is no column {}: the record has {}, counted from 0", index, slots_.size());
}

void Record::InsertSlot(size_t index, const Slot& slot) {
  if (slots_.size() >= kMaxColumns) throw Fatal("a record can have at most {} columns", kMaxColumns);
  slots_.insert(slots_.begin() + static_cast<ptrdiff_t>(index), slot);
}

std::string_view Record::TextOf(const Slot& slot) {
  return CellText({slot.type, slot.instant}, formats_).Of(*batch_, slot.cell, scratch_);
}

Slot Record::FromLua(lua_State* lua, int argument, Slot replaced) {
  switch (lua_type(lua, argument)) {
    case LUA_TNIL: return {.instant = replaced.instant, .type = replaced.type};
    case LUA_TBOOLEAN: return {Cell::OfInt(lua_toboolean(lua, argument)), {}, Type::kBool, false};
    case LUA_TSTRING: return FromText(CheckText(lua, argument), replaced);
    case LUA_TNUMBER:
      if (lua_isinteger(lua, argument) != 0)
        return {Cell::OfInt(lua_tointeger(lua, argument)), {}, Type::kInt64, false};
      return {Cell::OfDouble(lua_tonumber(lua, argument)), {}, Type::kFloat64, false};
    default: throw Fatal("a column takes nil, a boolean, a number or a string, not {}", luaL_typename(lua, argument));
  }
}

// Where Get gives a string for another type, a string in that very form has that type again.
Slot Record::FromText(std::string_view text, Slot replaced) {
  replaced.is_null = false;
  if (IsTemporal(replaced.type) || replaced.type == Type::kUint64) {
    const Field field{.type = replaced.type, .instant = replaced.instant};
    const ValueConverter converter(field, formats_, nullptr);
    if (converter.FromText(text, replaced.cell) == Misfit::kNone && TextOf(replaced) == text) return replaced;
  }
  Decimal decimal;
  const bool keeps_type =
      replaced.type == Type::kBytes || (replaced.type == Type::kDecimal && ParseDecimal(text, decimal));
  if (!keeps_type && !IsValidUtf8(text)) {
    throw Fatal("{} is not valid UTF-8; string.sub counts bytes, and dx_substr characters", Excerpt(text));
  }
  return {Store(text), {}, keeps_type ? replaced.type : Type::kText, false};
}

Cell Record::Store(std::string_view bytes) {
  if (bytes.size() > kMaxFieldBytes) throw Fatal("a value can have at most {} MiB", kMaxFieldBytes >> 20);
  if (batch_->arena().size() - arena_size_at_load_ + bytes.size() > kMaxRowBytes) {
    throw Fatal("a script can store at most {} MiB in one row", kMaxRowBytes >> 20);
  }
  return batch_->Store(bytes);
}

}  // namespace datax
