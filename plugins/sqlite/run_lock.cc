#include "plugins/sqlite/run_lock.h"

#include <fcntl.h>
#include <unistd.h>

#include <chrono>
#include <random>
#include <thread>

#include "core/base/error.h"

namespace datax::sqlite {
namespace {

constexpr int64_t kRangeBytes = int64_t{1} << 31;

std::string FolderOf(const std::string& path) { return path.substr(0, path.rfind('/') + 1); }

int64_t Slot(const std::string& name) { return static_cast<int64_t>(std::hash<std::string>()(name) % kRangeBytes); }

}  // namespace

RunLock::RunLock(const std::string& database)
    : folder_(FolderOf(database), O_RDONLY | O_DIRECTORY),
      first_byte_(Slot(database.substr(database.rfind('/'))) * kRangeBytes) {}

int RunLock::Control(int command, short type, int64_t start, int64_t length) const {
  struct flock lock = {.l_type = type, .l_whence = SEEK_SET, .l_start = start, .l_len = length};
  if (fcntl(folder_.descriptor(), command, &lock) != 0) throw SystemError("cannot lock", folder_.path());
  return lock.l_type;
}

// A folder takes only shared locks, so each contender takes one and then looks for another's.
bool RunLock::TryTake(const std::string& job) {
  const int64_t byte = first_byte_ + Slot(job);
  // Two that came at the same moment both step back, and try again at different ones.
  for (int tries = 0; tries < 4; ++tries) {
    Control(F_OFD_SETLK, F_RDLCK, byte, 1);
    if (Control(F_OFD_GETLK, F_WRLCK, byte, 1) == F_UNLCK) return true;
    Control(F_OFD_SETLK, F_UNLCK, byte, 1);
    std::this_thread::sleep_for(std::chrono::microseconds(std::random_device()() % 5000));
  }
  return false;
}

bool RunLock::AnyIsTaken(const std::string& database) {
  // A file can be read in a folder that cannot, but no job of this user could have locked that folder.
  if (access(FolderOf(database).c_str(), R_OK) != 0) return false;
  const RunLock probe(database);
  return probe.Control(F_OFD_GETLK, F_WRLCK, probe.first_byte_, kRangeBytes) != F_UNLCK;
}

}  // namespace datax::sqlite
