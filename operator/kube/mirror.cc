#include "operator/kube/mirror.h"

#include <nlohmann/json.hpp>

#include "core/base/log.h"
#include "core/base/stop.h"
#include "operator/base/backoff.h"

namespace datax::k8s {

using namespace std::chrono_literals;

void Mirror(const KubeClient& client, Resource resource, const std::string& label_selector, ObjectSink& sink,
            const std::stop_token& stop) {
  Backoff backoff(800ms, 30s);
  std::string version;
  const auto on_event = [&](const std::string& type, const Json& object) {
    if (type == "ADDED" || type == "MODIFIED") sink.Put(object);
    if (type == "DELETED") sink.Remove(object);
    version = object.at("metadata").at("resourceVersion");
    backoff.Reset();
  };
  do {
    try {
      if (version.empty()) {
        sink.BeginListing();
        version = client.List(resource, label_selector, [&](const Json& object) { sink.Put(object); });
        sink.EndListing();
      }
      client.Watch(resource, label_selector, version, on_event, stop);
    } catch (const std::exception& error) {
      const auto* refusal = dynamic_cast<const ApiError*>(&error);
      if (refusal != nullptr && refusal->IsExpired()) version.clear();
      LogWarning("watching {}: {}", resource.plural, error.what());
    }
  } while (SleepFor(backoff.Next(), stop));
}

}  // namespace datax::k8s
