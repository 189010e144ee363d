#include <getopt.h>

#include <array>
#include <cstdio>

#include "core/base/log.h"
#include "core/base/strings.h"
#include "runner/cli/commands.h"
#include "runner/cli/output.h"

namespace datax {
namespace {

constexpr int kExitWrongArgumentCount = 255;

constexpr const char* kUsage = R"(Usage: datax.py [options] job-url-or-path

Runs a job with the options and closing lines of Java DataX. See also `datax --help`.

  -p, --params "-Dname=value ..."  values of the job's variables
  -j, --jvm "..."                  its -Dname=value words are variables; the rest is ignored
  -r, --reader NAME                with -w, print a job to start from
  -w, --writer NAME
  --loglevel LEVEL                 debug, info, warn or error
  --jobid ID, -m, --mode MODE, -d, --debug
                                   accepted and ignored
)";

// Logback has more levels than we do, and takes any other word without complaint.
std::string LevelOf(std::string_view logback_level) {
  const std::string level = ToLower(logback_level);
  if (level == "debug" || level == "trace" || level == "all") return "debug";
  if (level == "error" || level == "off") return "error";
  return level == "warn" ? "warn" : "info";
}

}  // namespace

// getopt_long has the rules of the optparse module that DataX uses: abbreviations, and values that start with a dash.
int DataxPyCommand(int argc, char** argv) {
  static constexpr auto kOptions = std::to_array<option>({
      {"params", required_argument, nullptr, 'p'},
      {"jvm", required_argument, nullptr, 'j'},
      {"reader", required_argument, nullptr, 'r'},
      {"writer", required_argument, nullptr, 'w'},
      {"loglevel", required_argument, nullptr, 'l'},
      {"jobid", required_argument, nullptr, 'i'},
      {"mode", required_argument, nullptr, 'm'},
      {"debug", no_argument, nullptr, 'd'},
      {"help", no_argument, nullptr, 'h'},
      {},
  });
  JobSource source;
  std::string reader;
  std::string writer;
  for (int letter = 0; (letter = getopt_long(argc, argv, "p:j:r:w:m:dh", kOptions.data(), nullptr)) != -1;) {
    switch (letter) {
      case 'p': source.params.emplace_back(optarg); break;
      case 'j': source.jvm_options += std::string(" ") + optarg; break;
      case 'r': reader = optarg; break;
      case 'w': writer = optarg; break;
      case 'l': SetLogLevel(LevelOf(optarg)); break;
      case 'h': Print(kUsage); return kExitOk;
      case '?': return kExitUsage;
      default: break;
    }
  }
  if (!reader.empty() && !writer.empty()) return TemplateCommand(reader, writer);
  if (argc - optind != 1) {
    std::fputs(kUsage, stderr);
    return kExitWrongArgumentCount;
  }
  source.path = argv[optind];
  return RunCommand(source, {.datax_summary = true});
}

}  // namespace datax
