#include "plugins/files/storage/local_file.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>

#include "core/base/error.h"
#include "core/base/file.h"

namespace datax {
namespace {

Error Changed(const LocalFile& file) { return Fatal("{} has changed since this run first saw it", file.path); }

class LocalInput final : public InputStream {
 public:
  LocalInput(const LocalFile& version, int64_t begin, int64_t end)
      : version_(version), file_(version.path, O_RDONLY), left_(static_cast<size_t>(end - begin)) {
    if (begin > 0) file_.Seek(begin);
  }

  size_t Read(char* out, size_t size) override {
    const size_t wanted = std::min(size, left_);
    const size_t count = file_.Read(out, wanted);
    left_ -= count;
    // Checked after each read, so that no byte of another version is ever parsed.
    struct stat status{};
    if (::fstat(file_.descriptor(), &status) != 0) throw SystemError("cannot read", version_.path);
    if (count < wanted || LocalFile::Of(version_.path, status) != version_) throw Changed(version_);
    return count;
  }

 private:
  LocalFile version_;
  File file_;
  size_t left_;
};

class LocalOutput final : public OutputStream {
 public:
  explicit LocalOutput(const std::string& path) : file_(path, O_WRONLY | O_CREAT | O_EXCL) {}

  void Write(std::string_view bytes) override {
    file_.Write(bytes);
    written_ += std::ssize(bytes);
    if (written_ - handed_to_disk_ < kWriteBackBytes) return;
    // The disk works while we do, which leaves little for Finish. Any failure shows there too.
    const int64_t end = written_ / kWriteBackBytes * kWriteBackBytes;
    ::sync_file_range(file_.descriptor(), handed_to_disk_, end - handed_to_disk_, SYNC_FILE_RANGE_WRITE);
    handed_to_disk_ = end;
  }

  void Finish() override { file_.Sync(); }

 private:
  static constexpr int64_t kWriteBackBytes = int64_t{4} << 20;

  File file_;
  int64_t written_ = 0;
  int64_t handed_to_disk_ = 0;
};

}  // namespace

LocalFile LocalFile::Of(std::string path, const struct stat& status) {
  const auto nanos = static_cast<uint64_t>(status.st_mtim.tv_sec) * 1'000'000'000 + status.st_mtim.tv_nsec;
  return {std::move(path), status.st_size, static_cast<int64_t>(nanos)};
}

void LocalFile::ExpectUnchanged() const {
  struct stat status{};
  if (::stat(path.c_str(), &status) != 0) throw SystemError("cannot open", path);
  if (Of(path, status) != *this) throw Changed(*this);
}

std::unique_ptr<InputStream> LocalFile::Open(int64_t begin, int64_t end) const {
  return std::make_unique<LocalInput>(*this, begin, end);
}

std::unique_ptr<OutputStream> CreateLocalFile(const std::string& path) { return std::make_unique<LocalOutput>(path); }

}  // namespace datax
