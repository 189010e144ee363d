#pragma once

#include <sys/stat.h>

#include <cstdint>
#include <memory>
#include <string>

#include "plugins/files/stream/stream.h"

namespace datax {

// One version of a file.
struct LocalFile {
  static LocalFile Of(std::string path, const struct stat& status);

  // Throws if the file is no longer this version.
  void ExpectUnchanged() const;
  // Reads from `begin` up to `end`, and throws if the file changes meanwhile.
  std::unique_ptr<InputStream> Open(int64_t begin, int64_t end) const;

  bool operator==(const LocalFile&) const = default;

  std::string path;
  int64_t size = 0;
  int64_t modified_nanos = 0;
};

// The file must not exist yet.
std::unique_ptr<OutputStream> CreateLocalFile(const std::string& path);

}  // namespace datax
