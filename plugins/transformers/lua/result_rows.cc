#include "plugins/transformers/lua/result_rows.h"

#include "core/base/error.h"
#include "plugins/transformers/cell_text.h"

namespace datax {
namespace {

// The narrowest type that holds the text of both exactly.
Type CommonType(Type a, Type b) {
  if (a == b) return a;
  if (a == Type::kBytes || b == Type::kBytes) return Type::kBytes;
  return IsNumber(a) && IsNumber(b) ? Type::kDecimal : Type::kText;
}

}  // namespace

void ResultRows::Clear() {
  slots_.clear();
  positions_.clear();
}

void ResultRows::Add(std::span<const Slot> record, const Batch& batch, size_t row) {
  if (record.empty()) throw Fatal("dx_lua returned no columns for {} {}", batch.origin(), batch.position(row));
  if (width_ == 0) width_ = record.size();
  if (record.size() != width_) {
    throw Fatal("dx_lua returned {} columns for {} {}, and {} for an earlier row", record.size(), batch.origin(),
                batch.position(row), width_);
  }
  slots_.insert(slots_.end(), record.begin(), record.end());
  positions_.push_back(batch.position(row));
}

void ResultRows::MoveInto(Batch& batch) {
  schema_.resize(width_);
  for (size_t column = 0; column < width_; ++column) schema_[column] = CommonField(column);
  out_.Reset(schema_, batch.origin());
  std::swap(out_.arena(), batch.arena());
  const Slot* slot = slots_.data();
  for (const int64_t position : positions_) {
    const size_t row = out_.BeginRow();
    for (size_t i = 0; i < width_; ++i, ++slot) {
      Column& column = out_.column(i);
      if (slot->is_null) {
        column.SetNull(row);
      } else {
        column.Set(row, slot->type == column.type || IsVariableLength(slot->type) ? slot->cell : StoreAsText(*slot));
      }
    }
    out_.EndRow(position);
  }
  std::swap(out_, batch);
}

Field ResultRows::CommonField(size_t column) const {
  Field field;
  bool has_value = false;
  for (size_t i = column; i < slots_.size(); i += width_) {
    const Slot& slot = slots_[i];
    if (!has_value) {
      field.type = slot.type;
      field.instant = slot.instant;
      has_value = !slot.is_null;
    } else if (!slot.is_null) {
      field.type = CommonType(field.type, slot.type);
    }
  }
  return field;
}

Cell ResultRows::StoreAsText(const Slot& slot) {
  // An instant shows its offset, so that the writer reads the same instant back.
  return out_.Store(CellText({slot.type, {.zone = slot.instant.zone}}, formats_).Of(out_, slot.cell, scratch_));
}

}  // namespace datax
