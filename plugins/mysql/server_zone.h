#pragma once

#include <string>
#include <vector>

#include "core/data/time_zone.h"
#include "plugins/mysql/link.h"

namespace datax::mysql {

// A session's time zone, with the rules that its server applies. The server is asked for them, since SYSTEM has no
// name and a named zone is only as new as the server's tables.
class ServerZone final : public TimeZone {
 public:
  struct Period {
    int64_t start = 0;
    int offset = 0;
  };
  // The instants at which the clocks showed one time. They differ in the hour that is repeated.
  struct Readings {
    int64_t earlier = 0;
    int64_t later = 0;
  };

  static const ServerZone& Of(Link& link);

  // `beyond` applies before the first period and after `end`, if it is not null.
  ServerZone(std::string name, std::vector<Period> periods, int64_t end, const TimeZone* beyond);

  // The value of @@time_zone.
  const std::string& name() const { return name_; }
  bool HasChanges() const { return periods_.size() > 1; }

  int OffsetAt(int64_t instant) const override;
  std::optional<int64_t> InstantOf(int64_t wall_clock) const override;
  // Nothing for a time that the clocks skipped.
  std::optional<Readings> ReadingsOf(int64_t wall_clock) const;
  // Whether another instant has the same wall clock.
  bool IsRepeated(int64_t instant) const;

 private:
  std::string name_;
  std::vector<Period> periods_;
  int64_t end_;
  const TimeZone* beyond_;
};

int64_t InstantOfUnixSeconds(int64_t seconds);

}  // namespace datax::mysql
