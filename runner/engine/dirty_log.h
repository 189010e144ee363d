#pragma once

#include <mutex>
#include <optional>

#include "core/base/file.h"
#include "core/data/dirty.h"
#include "core/job/job.h"

namespace datax {

// Logs the first dirty rows, and appends all of them to the job's file. Thread-safe.
class DirtyLog {
 public:
  DirtyLog(const DirtyRowSettings& settings, std::string run_id);

  void Keep(const DirtyRow& row, int task_id, const std::string& attempt_id);
  void Mention(const DirtyRow& row);

 private:
  std::string run_id_;
  std::mutex mutex_;
  int64_t mentions_left_;
  std::optional<File> file_;
};

}  // namespace datax
