#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "core/base/json.h"

namespace datax {

// What an attempt, a task group or a job has done. When it ends, read = written + dirty + filtered.
struct Counters {
  int64_t records_read = 0;
  int64_t bytes_read = 0;
  int64_t records_written = 0;
  int64_t records_dirty = 0;
  int64_t records_filtered = 0;
  int64_t records_transformed = 0;
  int64_t records_transform_failed = 0;
  int64_t reader_wait_micros = 0;
  int64_t writer_wait_micros = 0;
  int64_t tasks_done = 0;
  int64_t task_retries = 0;
  // Progress is work_done over the sum of the tasks' weights.
  int64_t work_done = 0;

  Counters& operator+=(const Counters& other);
  bool operator==(const Counters&) const = default;
};

struct CounterField {
  std::string_view name;
  int64_t Counters::* member;
  std::string_view help;
};

// Sums, JSON and metrics are all driven by this table.
inline constexpr auto kCounterFields = std::to_array<CounterField>({
    {"records_read", &Counters::records_read, "Rows taken from the source, dirty and filtered ones included."},
    {"bytes_read", &Counters::bytes_read, "Size of the values passed to the writer."},
    {"records_written", &Counters::records_written, "Rows that the writer accepted."},
    {"records_dirty", &Counters::records_dirty, "Rows skipped because of their data."},
    {"records_filtered", &Counters::records_filtered, "Rows that a transformer dropped."},
    {"records_transformed", &Counters::records_transformed, "Rows that passed every transformer."},
    {"records_transform_failed", &Counters::records_transform_failed, "Dirty rows that a transformer refused."},
    {"reader_wait_micros", &Counters::reader_wait_micros, "Time that readers waited for their writers."},
    {"writer_wait_micros", &Counters::writer_wait_micros, "Time that writers waited for their readers."},
    {"tasks_done", &Counters::tasks_done, "Tasks that committed."},
    {"task_retries", &Counters::task_retries, "Attempts that failed and were queued again."},
    {"work_done", &Counters::work_done, "Weight of the finished tasks and of the finished part of running ones."},
});

// A missing key reads as zero.
void to_json(Json& json, const Counters& counters);
void from_json(const Json& json, Counters& counters);

}  // namespace datax
