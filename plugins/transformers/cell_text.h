#pragma once

#include "core/data/value_text.h"

namespace datax {

constexpr bool IsNumber(Type type) {
  return type == Type::kInt64 || type == Type::kUint64 || IsFloat(type) || type == Type::kDecimal;
}

// Reads the values of one column as text, without changing the batch. Keeps a reference to `formats`.
class CellText {
 public:
  CellText(const Column& column, const ColumnFormats& formats)
      : in_arena_(IsVariableLength(column.type)), formatter_(column, formats) {}

  // A value that is not in the arena is written to `scratch`, in place of what that held.
  std::string_view Of(const Batch& batch, Cell cell, Buffer& scratch) const {
    if (in_arena_) return batch.View(cell);
    scratch.Clear();
    scratch.EndAt(formatter_.Format(cell, scratch.Reserve(formatter_.longest())));
    return scratch.view();
  }

 private:
  bool in_arena_;
  ValueFormatter formatter_;
};

}  // namespace datax
