#pragma once

#include <string>
#include <vector>

#include "core/job/job.h"
#include "core/plugin/plugin.h"

namespace datax {

// A loaded plugin with the parameters that the job gives it.
template <typename Plugin>
struct Bound {
  const Plugin* plugin = nullptr;
  Settings parameters;
};

struct StagePlugins {
  Bound<ReaderPlugin> reader;
  Bound<WriterPlugin> writer;
  std::vector<Bound<TransformerPlugin>> transformers;
};

// A job with its plugins loaded, their parameters checked against their declarations, and its secrets registered
// for redaction. Immutable, so any thread may use it.
class JobPlugins {
 public:
  explicit JobPlugins(Job job);

  const Job& job() const { return job_; }
  const std::vector<StagePlugins>& stages() const { return stages_; }
  // `plugin` is null where the job has no handler.
  const Bound<HandlerPlugin>& pre_handler() const { return pre_handler_; }
  const Bound<HandlerPlugin>& post_handler() const { return post_handler_; }
  const std::vector<Bound<HookPlugin>>& hooks() const { return hooks_; }

  // The job as JSON text, with its secrets masked.
  std::string MaskedJob() const;

 private:
  template <typename Plugin>
  Bound<Plugin> Bind(const Plugin& plugin, const Settings& parameters);

  Job job_;
  std::vector<StagePlugins> stages_;
  Bound<HandlerPlugin> pre_handler_;
  Bound<HandlerPlugin> post_handler_;
  std::vector<Bound<HookPlugin>> hooks_;
  std::vector<const Json*> secrets_;
};

}  // namespace datax
