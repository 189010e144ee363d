#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/data/dirty.h"
#include "plugins/mysql/recoder.h"
#include "plugins/mysql/server_zone.h"

namespace datax::mysql {

// Puts rows of the binary protocol into a batch.
class RowDecoder {
 public:
  // The last columns hold UNIX_TIMESTAMP() of those at the positions `hinted`. They are not passed on.
  // `zone` may be null if there is no TIMESTAMP.
  RowDecoder(const Link& link, const ServerZone* zone, std::span<const MYSQL_FIELD> columns,
             std::span<const size_t> hinted);

  const Schema& schema() const { return schema_; }

  // Adds the row to the batch, or reports it as dirty.
  void Decode(std::string_view packet, int64_t position, Batch& batch, DirtySink& dirty);

 private:
  enum class Wire : uint8_t {
    kSigned,
    kUnsigned,
    kFloat,
    kDouble,
    kDate,
    kDatetime,
    kTimestamp,
    kTime,
    kBits,
    // For some expressions of type BIT the servers send decimal digits. Only MariaDB says for which.
    kBitDigits,
    kBitsOrDigits,
    kBytes,
    kText,
    kForeignText,
  };
  struct Slot {
    Wire wire = Wire::kBytes;
    // Of a number in bytes, and of a BIT in bits.
    uint8_t size = 0;
    // The position of the column that tells the instant, or 0.
    uint16_t hint = 0;
  };
  class Cursor;

  Slot SlotOf(const MYSQL_FIELD& column, Type type, bool is_mariadb) const;
  // Each gives nothing for NULL, or after calling Refuse.
  std::optional<Cell> ReadValue(size_t index, Cursor& in, const Batch& batch);
  std::optional<Cell> ReadDate(size_t index, std::string_view bytes);
  std::optional<Cell> ReadBits(size_t index, std::string_view bytes);
  std::optional<Cell> ResolveInstant(size_t index, int64_t wall_clock, const Batch& batch);
  std::optional<Cell> Recode(size_t index, Cell cell, Batch& batch);
  std::nullopt_t Refuse(size_t index, std::string reason);

  const Options& options_;
  const ServerZone* zone_;
  Schema schema_;
  std::vector<Slot> slots_;
  std::vector<std::optional<Cell>> hints_;
  // The columns whose values need a second look once the whole row is read.
  std::vector<size_t> unfinished_;
  std::optional<Recoder> recoder_;
  std::optional<std::pair<size_t, std::string>> refusal_;
};

}  // namespace datax::mysql
