#include <CLI/CLI.hpp>

#include "core/base/log.h"
#include "core/base/stop.h"
#include "core/base/version.h"
#include "core/cluster/pod_layout.h"
#include "runner/cli/commands.h"
#include "runner/pod/pod_main.h"

namespace datax {
namespace {

class CommandLine {
 public:
  CommandLine() {
    app_.set_version_flag("--version", "datax " + std::string(Version()));
    app_.require_subcommand(0, 1);
    app_.footer("Run `datax COMMAND --help` for a command's options.");

    CLI::App* run = AddJobCommand("run", "Run a job on this machine", [this] { return RunCommand(source_, run_); });
    CLI::Option* resume = run->add_flag("--resume", run_.resume, "Continue the job's unfinished run");
    run->add_flag("--restart", run_.restart, "Start afresh, whatever an unfinished run wrote")->excludes(resume);
    run->add_option("--dirty-rows", run_.dirty_rows_path, "Write dirty rows here, as JSON Lines")->type_name("FILE");
    run->add_option("--summary", run_.summary_path, "Write the outcome as JSON; - is standard output")
        ->type_name("FILE");

    // An empty group hides a command.
    Add(std::string(kCoordinatorCommand), "", [] { return RunCoordinator(StopOnSignals()); })->group("");
    Add(std::string(kTaskGroupCommand), "", [] { return RunTaskGroup(StopOnSignals()); })->group("");
  }

  int Run(int argc, char** argv) {
    try {
      app_.parse(argc, argv);
    } catch (const CLI::ParseError& error) {
      return app_.exit(error) == 0 ? kExitOk : kExitUsage;
    }
    if (!chosen_) {
      std::cerr << app_.help();
      return kExitUsage;
    }
    SetLogLevel(log_level_);
    return chosen_();
  }

 private:
  CLI::App* Add(const std::string& name, const std::string& help, const std::function<int()>& action) {
    return app_.add_subcommand(name, help)->footer("")->callback([this, action] { chosen_ = action; });
  }

  CLI::App* AddJobCommand(const std::string& name, const std::string& help, const std::function<int()>& action) {
    CLI::App* command = Add(name, help, action);
    command->add_option("JOB", source_.path, "DataX's JSON, the same as YAML, or a DataXJob manifest")
        ->required()
        ->type_name("");
    command->add_option("-p,--params", source_.params, "Values of the job's variables; may repeat")
        ->allow_extra_args(false)
        ->type_name("\"-Dname=value ...\"");
    command->add_option("--vars", source_.variable_files, "A file of name=value lines; may repeat")
        ->allow_extra_args(false)
        ->type_name("FILE");
    command->add_option("--log-level", log_level_, "How much to log; info by default")
        ->check(CLI::IsMember({"debug", "info", "warn", "error"}, CLI::ignore_case))
        ->type_name("LEVEL");
    return command;
  }

  CLI::App app_{"Copies data in bulk between databases and files.", "datax"};
  std::function<int()> chosen_;
  JobSource source_;
  RunOptions run_;
  std::string log_level_ = "info";
};

}  // namespace
}  // namespace datax

int main(int argc, char** argv) {
  try {
    return datax::CommandLine().Run(argc, argv);
  } catch (const std::exception&) {
    datax::LogError("{}", datax::CurrentError().what());
    return datax::kExitFailed;
  }
}
