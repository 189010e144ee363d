#include <CLI/CLI.hpp>
#include <cstdlib>

#include "core/base/file.h"
#include "core/base/log.h"
#include "core/base/stop.h"
#include "core/base/version.h"
#include "operator/control/controller.h"
#include "operator/http/page_server.h"
#include "operator/kube/kube_config.h"

namespace datax::k8s {
namespace {

struct Arguments {
  std::string kubeconfig;
  std::string key_file;
  std::string listen = "8080";
  std::string log_level = "info";
  ControllerOptions controller;
};

void Declare(CLI::App& app, Arguments& arguments) {
  PodDefaults& pods = arguments.controller.pod_defaults;
  app.option_defaults()->always_capture_default();
  app.set_version_flag("--version", std::string(Version()));
  app.add_option("--image", pods.image, "Image of the jobs' pods")->required();
  app.add_option("--image-pull-policy", pods.pull_policy, "Pull policy of the jobs' pods")
      ->check(CLI::IsMember({"Always", "IfNotPresent", "Never"}));
  app.add_option("--key-file", arguments.key_file, "Secret key from which the jobs' tokens derive")->required();
  app.add_option("--kubeconfig", arguments.kubeconfig, "Cluster to use, if not the one that this runs in")
      ->envname("KUBECONFIG");
  app.add_option("--listen", arguments.listen, "[host:]port of /healthz, /readyz and /metrics");
  app.add_option("--workers", arguments.controller.workers, "Jobs reconciled at once")->check(CLI::Range(1, 256));
  app.add_option("--log-level", arguments.log_level, "debug, info, warn or error");
}

std::string ReadKey(const std::string& path) {
  constexpr size_t kShortestKey = 32;
  std::string key = ReadFile(path, size_t{1} << 20);
  if (key.size() < kShortestKey) throw Fatal("{} must hold a key of at least {} bytes", path, kShortestKey);
  return key;
}

void Run(Arguments arguments) {
  const std::stop_token stop = StopOnSignals();
  SetLogLevel(arguments.log_level);
  arguments.controller.token_key = ReadKey(arguments.key_file);
  const KubeClient client(arguments.kubeconfig.empty() ? InClusterConfig() : LoadKubeConfig(arguments.kubeconfig));
  Controller controller(client, std::move(arguments.controller));

  PageServer server(arguments.listen);
  server.Add("/healthz", [] { return HttpResponse{200, "ok\n"}; });
  server.Add("/readyz", [&] {
    return controller.Ready() ? HttpResponse{200, "ok\n"} : HttpResponse{503, "jobs and pods are not listed yet"};
  });
  server.Add("/metrics", [&] { return HttpResponse{200, controller.RenderMetrics()}; });
  controller.Run(stop);
}

}  // namespace
}  // namespace datax::k8s

int main(int argc, char** argv) {
  CLI::App app("Runs DataXJobs on Kubernetes", "datax-operator");
  datax::k8s::Arguments arguments;
  datax::k8s::Declare(app, arguments);
  CLI11_PARSE(app, argc, argv);
  try {
    datax::k8s::Run(std::move(arguments));
  } catch (const std::exception& error) {
    datax::LogError("{}", error.what());
    return EXIT_FAILURE;
  }
  return EXIT_SUCCESS;
}
