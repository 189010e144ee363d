#include "core/data/bit_string.h"

#include <fmt/format.h>

#include <charconv>

#include "core/base/strings.h"

namespace datax {

void BridgeBitStrings(Batch& batch, size_t index, const Field& target, DirtySink& dirty) {
  Column& column = batch.column(index);
  const bool to_number =
      column.is_bit_string && column.type == Type::kText && target.type != Type::kText && target.type != Type::kBytes;
  const bool from_number = target.is_bit_string && column.type <= Type::kUint64;
  if (!to_number && !from_number) return;
  const int width = target.bit_width;
  Column& out = batch.SpareColumn(to_number ? Type::kUint64 : Type::kText);
  for (size_t row = 0; row < batch.rows(); ++row) {
    Cell cell = column.cells[row];
    if (column.IsNull(row)) {
      out.SetNull(row);
    } else if (from_number && column.type == Type::kInt64 && cell.AsInt() < 0) {
      dirty.Reject(batch, row, target.name, fmt::format("{} is negative, so it is not a bit string", cell.AsInt()));
    } else if (from_number) {
      fmt::memory_buffer digits;
      fmt::format_to(std::back_inserter(digits), "{:0{}b}", cell.bits, width);
      out.Set(row, batch.Store({digits.data(), digits.size()}));
    } else if (const std::string_view bits = batch.View(cell);
               std::from_chars(bits.begin(), bits.end(), cell.bits, 2).ec == std::errc()) {
      out.Set(row, cell);
    } else {
      dirty.Reject(batch, row, target.name, fmt::format("the bit string {} is not a 64-bit number", Excerpt(bits)));
    }
  }
  batch.ReplaceColumn(index);
  batch.RemoveDropped();
}

}  // namespace datax
