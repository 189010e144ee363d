#include <algorithm>
#include <filesystem>

#include "core/base/secrets.h"
#include "core/base/stop.h"
#include "core/base/strings.h"
#include "runner/cli/commands.h"
#include "runner/cli/job_check.h"
#include "runner/cli/output.h"

namespace datax {
namespace {

namespace fs = std::filesystem;

std::vector<std::string> JobFilesUnder(const std::string& folder) {
  std::vector<std::string> paths;
  for (auto entry = fs::recursive_directory_iterator(folder); entry != fs::end(entry); ++entry) {
    const std::string extension = ToLower(entry->path().extension().string());
    if (entry->path().filename().string().starts_with('.')) {
      entry.disable_recursion_pending();
    } else if (entry->is_regular_file() && (extension == ".json" || extension == ".yaml" || extension == ".yml")) {
      paths.push_back(entry->path());
    }
  }
  if (paths.empty()) throw Fatal("there is no .json, .yaml or .yml file under {}", folder);
  std::ranges::sort(paths);
  return paths;
}

}  // namespace

int CheckCommand(const JobSource& source, bool offline, const std::stop_token& stop) {
  const Variables variables = source.ReadVariables();
  const auto check = [&](const std::string& path) {
    CheckJob(JobPlugins(LoadJob(path, variables)), offline, stop);
    ThrowIfStopped(stop);
    Print(fmt::format("ready      {}\n", path));
  };
  if (std::error_code unreadable; !fs::is_directory(source.path, unreadable)) {
    check(source.path);
    return kExitOk;
  }

  const std::vector<std::string> paths = JobFilesUnder(source.path);
  int64_t ready = 0;
  for (const std::string& path : paths) {
    try {
      check(path);
      ++ready;
    } catch (const std::exception& error) {
      ThrowIfStopped(stop);
      std::string_view reason = error.what();
      if (reason.starts_with(path + ": ")) reason.remove_prefix(path.size() + 2);
      Print(fmt::format("not ready  {}: {}\n", path, ReplaceAll(Redact(reason), "\n", " ")));
    }
  }
  Print(fmt::format("{} of {} ready\n", FormatCount(ready), CountOf(std::ssize(paths), "job")));
  return ready == std::ssize(paths) ? kExitOk : kExitFailed;
}

}  // namespace datax
