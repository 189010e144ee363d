#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace datax {

// Zones live as long as the process, and any thread may use them.
class TimeZone {
 public:
  // An IANA name, or an offset east of Greenwich as Java writes it: GMT+8, +08:00. Null if there is no such zone.
  static const TimeZone* Find(const std::string& name);
  static const TimeZone* Fixed(int seconds_east);

  virtual ~TimeZone() = default;

  // Seconds east of Greenwich.
  virtual int OffsetAt(int64_t instant) const = 0;
  // Nothing for a time that the clocks skipped. Of a time that came twice, the later, as PostgreSQL chooses.
  virtual std::optional<int64_t> InstantOf(int64_t wall_clock) const = 0;
};

}  // namespace datax
