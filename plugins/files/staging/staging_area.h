#pragma once

#include <cstdint>
#include <memory>
#include <optional>

#include "core/base/file.h"
#include "plugins/files/staging/staging_layout.h"

namespace datax {

enum class WriteMode : uint8_t { kTruncate, kAppend, kNonConflict };

// The job half's side of staging. Its steps are those of WriterJob, and another process of the same run may repeat
// them after a crash at any point.
class StagingArea {
 public:
  StagingArea(StagingLayout layout, WriteMode mode) : layout_(std::move(layout)), mode_(mode) {}

  // Changes nothing.
  void Check() const;
  void Prepare();
  // Does nothing before Prepare, so that a plan can be previewed.
  void SetTaskCount(int count);
  std::optional<Counters> Committed() const;
  void Publish();
  void Abort() noexcept;

 private:
  using Manifests = std::vector<std::optional<Manifest>>;

  void Lock();
  void StartAfresh(const std::optional<StagingState>& abandoned);
  Manifests LoadManifests() const;
  void ChooseAttempts();
  void MoveIntoView() const;
  void ClearHiddenFolder() const;
  void RemoveHiddenFolder();

  StagingLayout layout_;
  WriteMode mode_;
  // Held from Prepare until the hidden folder is removed.
  std::unique_ptr<File> lock_;
  std::optional<StagingState> state_;
};

}  // namespace datax
