#pragma once

#include <span>
#include <vector>

#include "core/data/batch.h"
#include "core/data/column_formats.h"

struct lua_State;

namespace datax {

// One value of a row on its way through a script. Its bytes, if any, lie in the batch's arena.
struct Slot {
  Cell cell;
  InstantStyle instant;
  Type type = Type::kText;
  bool is_null = true;
};

// The `record` of a script. A value becomes a Lua value only when it is read, so the others pass as they are.
class Record {
 public:
  explicit Record(const TimeZone* zone) : formats_{.zone = zone} {}

  // Pushes the object that stands for this record, which must outlive `lua`.
  void Push(lua_State* lua);
  void Load(Batch& batch, size_t row);
  std::span<const Slot> slots() const { return slots_; }

 private:
  template <int (Record::*Method)(lua_State*)>
  static int Call(lua_State* lua);

  int Get(lua_State* lua);
  int Set(lua_State* lua);
  int Count(lua_State* lua);
  int Add(lua_State* lua);
  int Insert(lua_State* lua);
  int Copy(lua_State* lua);
  int Remove(lua_State* lua);

  // `extra` is 1 where the place after the last column is allowed.
  size_t Index(lua_State* lua, int argument, size_t extra = 0) const;
  void InsertSlot(size_t index, const Slot& slot);
  std::string_view TextOf(const Slot& slot);
  Slot FromLua(lua_State* lua, int argument, Slot replaced);
  Slot FromText(std::string_view text, Slot replaced);
  Cell Store(std::string_view bytes);

  // Without patterns, so that a date reads in one form and loses nothing.
  ColumnFormats formats_;
  Batch* batch_ = nullptr;
  size_t arena_size_at_load_ = 0;
  std::vector<Slot> slots_;
  Buffer scratch_;
};

}  // namespace datax
