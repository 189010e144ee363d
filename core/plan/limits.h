#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>

#include "core/base/json.h"
#include "core/plan/counters.h"

namespace datax {

// Per second; 0 is no limit.
struct Rate {
  int64_t bytes = 0;
  int64_t records = 0;
};

struct Speed {
  int channels = 1;
  int channels_per_group = 5;
  Rate job_rate;
  Rate channel_rate;

  // How many tasks may run at once, before the number of tasks is known.
  int ChannelCount() const;
};

struct ErrorLimit {
  std::optional<int64_t> records;
  // A fraction of the rows read. As in DataX, it is ignored when `records` is set.
  std::optional<double> fraction;

  bool AllowsAny() const { return records ? *records > 0 : fraction.value_or(0) > 0; }
  // Why the job must fail, if it must. The fraction is judged only once `all_rows_read`.
  std::optional<std::string> Violation(const Counters& totals, bool all_rows_read) const;
};

struct RetryPolicy {
  int max_attempts = 6;
  std::chrono::milliseconds interval{500};
  bool doubles = true;

  std::chrono::milliseconds DelayAfter(int failed_attempts) const;
};

void to_json(Json& json, const Speed& speed);
void from_json(const Json& json, Speed& speed);
void to_json(Json& json, const ErrorLimit& limit);
void from_json(const Json& json, ErrorLimit& limit);

}  // namespace datax
