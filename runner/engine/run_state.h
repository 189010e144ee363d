#pragma once

#include <optional>
#include <string>

#include "core/base/file.h"
#include "core/plan/counters.h"
#include "core/plan/plan.h"

namespace datax {

// How far an unfinished local run has come.
struct RunState {
  std::string run_id;
  // The stages before this one are closed, with these totals.
  size_t stage = 0;
  Counters closed_totals;
  // The stage's slices, once it is split.
  std::optional<Slices> slices;
};

// One job's RunState under $XDG_STATE_HOME/datax. While it lives, no other process can open the same job's.
// Where that folder cannot be written, it warns and stores nothing.
class RunStateFile {
 public:
  explicit RunStateFile(const std::string& job_key);
  ~RunStateFile();

  const std::string& path() const { return path_; }
  std::optional<RunState> Load() const;
  void Save(const RunState& state);
  void Remove();

 private:
  std::string path_;
  std::optional<File> lock_;
};

}  // namespace datax
