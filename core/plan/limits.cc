#include "core/plan/limits.h"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "core/plan/plan.h"

namespace datax {

int Speed::ChannelCount() const {
  std::optional<int64_t> by_rate;
  for (const auto member : {&Rate::bytes, &Rate::records}) {
    if (job_rate.*member <= 0 || channel_rate.*member <= 0) continue;
    const int64_t count = job_rate.*member / channel_rate.*member;
    by_rate = std::min(by_rate.value_or(count), count);
  }
  return static_cast<int>(std::clamp<int64_t>(by_rate.value_or(channels), 1, kMaxChannels));
}

std::optional<std::string> ErrorLimit::Violation(const Counters& totals, bool all_rows_read) const {
  const int64_t dirty = totals.records_dirty;
  if (dirty == 0) return std::nullopt;
  if (records) {
    if (dirty <= *records) return std::nullopt;
    return fmt::format("more dirty rows than the {} that errorLimit.record allows", *records);
  }
  if (!fraction) return "to skip dirty rows, set job.setting.errorLimit.record or .percentage";
  const bool too_many = static_cast<double>(dirty) > *fraction * static_cast<double>(totals.records_read);
  if (!too_many || (!all_rows_read && *fraction > 0)) return std::nullopt;
  return fmt::format("{} of {} rows are dirty, more than the fraction of {} that errorLimit.percentage allows", dirty,
                     std::max(dirty, totals.records_read), *fraction);
}

std::chrono::milliseconds RetryPolicy::DelayAfter(int failed_attempts) const {
  constexpr int kMostDoublings = 6;
  return doubles ? interval * (1 << std::clamp(failed_attempts - 1, 0, kMostDoublings)) : interval;
}

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Rate, bytes, records)

void to_json(Json& json, const Speed& speed) {
  json = {{"channels", speed.channels},
          {"channelsPerGroup", speed.channels_per_group},
          {"jobRate", speed.job_rate},
          {"channelRate", speed.channel_rate}};
}

void from_json(const Json& json, Speed& speed) {
  speed = {json.at("channels"), json.at("channelsPerGroup"), json.at("jobRate"), json.at("channelRate")};
}

void to_json(Json& json, const ErrorLimit& limit) {
  json = Json::object();
  if (limit.records) json["record"] = *limit.records;
  if (limit.fraction) json["percentage"] = *limit.fraction;
}

void from_json(const Json& json, ErrorLimit& limit) {
  limit = {};
  if (json.contains("record")) limit.records = json["record"].get<int64_t>();
  if (json.contains("percentage")) limit.fraction = json["percentage"].get<double>();
}

}  // namespace datax
