#include "runner/cli/progress.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>

#include "core/base/log.h"
#include "core/base/strings.h"
#include "runner/cli/output.h"

namespace datax {
namespace {

using namespace std::chrono_literals;

double Seconds(Clock::duration time) { return std::chrono::duration<double>(time).count(); }

bool CanRedrawLine() {
  const char* terminal = std::getenv("TERM");
  return isatty(STDERR_FILENO) != 0 && (terminal == nullptr || std::string_view(terminal) != "dumb");
}

size_t TerminalWidth() {
  winsize size{};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

}  // namespace

ProgressMeter::ProgressMeter(size_t stages, Clock::time_point start)
    : stages_(stages), recent_{{.time = start}}, stage_start_(recent_.front()) {}

void ProgressMeter::Update(const Progress& progress, Clock::time_point now) {
  // A stage's first report is its baseline, since a resumed run starts part of the way through.
  if (recent_.size() == 1 || progress.stage != stage_start_.progress.stage) stage_start_ = {progress, now};
  recent_.push_back({progress, now});
  while (recent_.size() > 2 && now - recent_[1].time >= 5s) recent_.pop_front();
}

std::string ProgressMeter::Line() const {
  const auto& [latest, now] = recent_.back();
  const auto rate = [&, &totals = latest.totals, seconds = Seconds(now - recent_.front().time)](auto counter) {
    const auto gain = static_cast<double>(totals.*counter - recent_.front().progress.totals.*counter);
    return seconds > 0 ? std::max(gain, 0.0) / seconds : 0;
  };
  const double done = std::clamp(latest.stage_fraction, 0.0, 1.0);
  std::string line =
      fmt::format("{}%, {}, {} rows/s, {}/s", static_cast<int>(done * 100), CountOf(latest.totals.records_read, "row"),
                  FormatCount(std::llround(rate(&Counters::records_read))), FormatBytes(rate(&Counters::bytes_read)));
  if (const double gained = done - stage_start_.progress.stage_fraction; gained > 1e-6 && done < 1) {
    line += fmt::format(", {} left", FormatSeconds(std::ceil(Seconds(now - stage_start_.time) * (1 - done) / gained)));
  }
  if (latest.totals.records_dirty > 0) line += fmt::format(", {} dirty", FormatCount(latest.totals.records_dirty));
  return stages_ > 1 ? fmt::format("part {} of {}: {}", latest.stage + 1, stages_, line) : line;
}

std::string ProgressMeter::Bar(size_t width) const {
  const size_t cells = std::clamp<size_t>(width, 75, 95) - 65;
  const double done = std::clamp(recent_.back().progress.stage_fraction, 0.0, 1.0);
  const std::string filled(static_cast<size_t>(done * static_cast<double>(cells)), '#');
  // A line that wraps cannot be erased.
  return fmt::format("[{:-<{}}] {}", filled, cells, Line()).substr(0, width - 1);
}

void ShowProgress(size_t stages, LocalRunOptions& options) {
  const bool redraws = CanRedrawLine();
  options.progress_interval = redraws ? 250ms : 1s;
  options.on_progress = [redraws, meter = ProgressMeter(stages, Clock::now()),
                         logged = Clock::now()](const Progress& progress) mutable {
    const auto now = Clock::now();
    meter.Update(progress, now);
    if (redraws) {
      SetStatusLine(meter.Bar(TerminalWidth()));
    } else if (now - logged >= 10s) {
      logged = now;
      LogInfo("{}", meter.Line());
    }
  };
}

}  // namespace datax
