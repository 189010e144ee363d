#include "plugins/files/storage/local_folder.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <nlohmann/json.hpp>
#include <unordered_set>

#include "core/base/error.h"
#include "core/base/file.h"
#include "core/base/log.h"
#include "core/base/strings.h"
#include "core/base/utf8.h"
#include "plugins/files/storage/wildcard.h"

namespace datax {
namespace {

namespace fs = std::filesystem;

void ThrowIf(const std::error_code& error, std::string_view action, const std::string& path) {
  if (error) throw Fatal("{} {}: {}", action, path, error.message());
}

class Finder {
 public:
  // Returns whether the pattern names any file.
  bool Add(const std::string& given) {
    std::string path = fs::absolute(given);
    for (const std::string_view needless : {"//", "/./"}) {
      while (Contains(path, needless)) path = ReplaceAll(path, needless, "/");
    }
    const size_t wildcard = path.find_first_of("*?");
    matched_ = false;
    if (wildcard == std::string::npos) {
      pattern_.assign(1, '*');
      Visit(path, true);
    } else {
      pattern_ = path.ends_with('/') ? path + "*" : path;
      const std::string folder = path.substr(0, path.rfind('/', wildcard) + 1);
      if (Exists(folder)) Visit(folder, true);
    }
    return matched_;
  }

  std::vector<LocalFile> TakeFiles() { return std::move(files_); }

 private:
  void Visit(const std::string& path, bool named) {
    const bool matches = MatchWildcard(pattern_, path).whole;
    struct stat status{};
    if (::stat(path.c_str(), &status) != 0) {
      if (named || matches || errno == EACCES) throw SystemError("cannot open", path);
    } else if (S_ISDIR(status.st_mode)) {
      Descend(path.ends_with('/') ? path : path + "/", status);
    } else if (!S_ISREG(status.st_mode)) {
      if (named) throw Fatal("{} is not a regular file; a pipe or a device cannot be read again after a failure", path);
    } else if (matches) {
      matched_ = true;
      if (seen_.insert(path).second) files_.push_back(LocalFile::Of(path, status));
    }
  }

  void Descend(const std::string& folder, const struct stat& status) {
    const std::pair identity(status.st_dev, status.st_ino);
    const bool is_loop = std::ranges::find(ancestors_, identity) != ancestors_.end();
    if (is_loop || !MatchWildcard(pattern_, folder).prefix) return;
    ancestors_.push_back(identity);
    for (const std::string& name : ListFolder(folder)) {
      // Kubernetes keeps a mounted ConfigMap's files under "..data", and links to them from beside it.
      if (!name.starts_with(kHiddenPrefix) && !name.starts_with("..")) Visit(folder + name, false);
    }
    ancestors_.pop_back();
  }

  std::string pattern_;
  bool matched_ = false;
  std::vector<std::pair<dev_t, ino_t>> ancestors_;
  std::unordered_set<std::string> seen_;
  std::vector<LocalFile> files_;
};

}  // namespace

std::vector<LocalFile> FindLocalFiles(const std::vector<std::string>& patterns) {
  Finder finder;
  std::vector<std::string> fruitless;
  for (const std::string& pattern : patterns) {
    if (!finder.Add(pattern)) fruitless.push_back(pattern);
  }
  if (fruitless.size() == patterns.size()) throw Fatal("there is no file to read at {}", Join(patterns, ", "));
  for (const std::string& pattern : fruitless) LogWarning("there is no file to read at {}", pattern);
  return finder.TakeFiles();
}

std::vector<std::string> ListFolder(const std::string& folder) {
  std::error_code error;
  std::vector<std::string> names;
  for (fs::directory_iterator entry(folder, error); !error && entry != fs::directory_iterator();
       entry.increment(error)) {
    names.push_back(entry->path().filename());
  }
  if (error != std::errc::no_such_file_or_directory) ThrowIf(error, "cannot list", folder);
  std::ranges::sort(names);
  return names;
}

bool Exists(const std::string& path) {
  if (::access(path.c_str(), F_OK) == 0) return true;
  if (errno != ENOENT) throw SystemError("cannot open", path);
  return false;
}

bool IsRegularFile(const std::string& path) {
  struct stat status{};
  return ::lstat(path.c_str(), &status) == 0 && S_ISREG(status.st_mode);
}

void ExpectWritableFolder(const std::string& folder) {
  fs::path existing = fs::absolute(folder);
  while (!Exists(existing)) existing = existing.parent_path();
  if (!fs::is_directory(existing)) throw Fatal("{} is a file; path must be a folder", existing.string());
  if (::access(existing.c_str(), W_OK | X_OK) != 0) throw SystemError("cannot write in", existing.string());
}

void CreateFolders(const std::string& folder) {
  std::error_code error;
  fs::create_directories(folder, error);
  ThrowIf(error, "cannot create", folder);
}

void SyncFolder(const std::string& folder) { File(folder, O_RDONLY | O_DIRECTORY).Sync(); }

void Rename(const std::string& from, const std::string& to) {
  std::error_code error;
  fs::rename(from, to, error);
  ThrowIf(error, "cannot rename a file to", to);
}

void RemoveFile(const std::string& path) {
  if (::unlink(path.c_str()) != 0 && errno != ENOENT) throw SystemError("cannot remove", path);
}

void RemoveTree(const std::string& path) {
  std::error_code error;
  fs::remove_all(path, error);
  ThrowIf(error, "cannot remove", path);
}

Json NameToJson(const std::string& name) {
  return IsValidUtf8(name) ? Json(name) : Json(std::vector<uint8_t>(name.begin(), name.end()));
}

std::string NameFromJson(const Json& json) {
  if (json.is_string()) return json;
  const std::vector<uint8_t> bytes = json;
  return {bytes.begin(), bytes.end()};
}

std::string PrintableName(std::string name) {
  for (size_t valid = 0; (valid = ValidUtf8Prefix(name)) < name.size();) name[valid] = '?';
  return name;
}

}  // namespace datax
