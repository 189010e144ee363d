#include "plugins/stream/line_output.h"

#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <climits>
#include <mutex>

#include "core/base/stop.h"

namespace datax {
namespace {

// A pipe that polls as writable takes this much without blocking, and keeps it apart from the log's lines.
std::string_view PipePortion(std::string_view lines) {
  const std::string_view portion = lines.substr(0, PIPE_BUF);
  const size_t last = portion.rfind('\n');
  return last == std::string_view::npos ? portion : portion.substr(0, last + 1);
}

}  // namespace

void WriteLines(int descriptor, std::string_view name, std::string_view lines, const std::stop_token& stop) {
  constexpr int kPollMillis = 100;
  static std::mutex mutex;
  struct stat status = {};
  if (::fstat(descriptor, &status) != 0) throw SystemError("cannot write", name);
  const std::lock_guard lock(mutex);
  while (!lines.empty()) {
    pollfd output{.fd = descriptor, .events = POLLOUT};
    while (::poll(&output, 1, kPollMillis) <= 0) ThrowIfStopped(stop);
    const std::string_view portion = S_ISREG(status.st_mode) ? lines : PipePortion(lines);
    const ssize_t count = ::write(descriptor, portion.data(), portion.size());
    if (count < 0 && errno != EINTR && errno != EAGAIN) throw SystemError("cannot write", name);
    if (count > 0) lines.remove_prefix(static_cast<size_t>(count));
  }
}

}  // namespace datax
