#include "operator/kube/kube_client.h"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "core/base/strings.h"

namespace datax::k8s {
namespace {

constexpr std::chrono::seconds kWatchTime{300};
constexpr int kPageSize = 500;

std::string AllNamespacesPath(Resource resource) { return fmt::format("{}/{}", resource.api_root, resource.plural); }

std::string CollectionPath(Resource resource, const std::string& name_space) {
  return fmt::format("{}/namespaces/{}/{}", resource.api_root, name_space, resource.plural);
}

std::string ObjectPath(Resource resource, const ObjectRef& ref) {
  return CollectionPath(resource, ref.name_space) + "/" + ref.name;
}

void ThrowUnlessOk(const HttpResponse& response) {
  if (response.ok()) return;
  if (response.status == 0) throw ApiError(0, "no answer from the API server: " + response.body);
  const Json status = Json::parse(response.body, nullptr, false);
  throw ApiError(response.status, status.contains("message")
                                      ? status["message"].get<std::string>()
                                      : fmt::format("HTTP {}: {}", response.status, Excerpt(response.body)));
}

}  // namespace

KubeClient::KubeClient(KubeConfig config)
    : config_(std::move(config)),
      requests_(config_.server, {.tls = config_.tls}),
      watches_(config_.server, {.timeout = kWatchTime + std::chrono::seconds(30), .tls = config_.tls}) {}

Json KubeClient::Send(HttpRequest request) const {
  request.bearer_token = config_.CurrentToken();
  const HttpResponse response = requests_.Send(request);
  ThrowUnlessOk(response);
  return Json::parse(response.body);
}

Json KubeClient::Get(Resource resource, const ObjectRef& ref) const {
  return Send({.path = ObjectPath(resource, ref)});
}

void KubeClient::Create(Resource resource, const Json& object) const {
  Send({.method = "POST",
        .path = CollectionPath(resource, object.at("metadata").at("namespace")),
        .query = {{"fieldValidation", "Strict"}},
        .body = object.dump()});
}

std::string KubeClient::UpdateStatus(Resource resource, const Json& object) const {
  const Json& metadata = object.at("metadata");
  const Json updated = Send({.method = "PUT",
                             .path = ObjectPath(resource, {metadata.at("namespace"), metadata.at("name")}) + "/status",
                             .body = object.dump(-1, ' ', false, Json::error_handler_t::replace)});
  return updated.at("metadata").at("resourceVersion");
}

void KubeClient::Patch(Resource resource, const ObjectRef& ref, Json patch) const {
  // A uid cannot change, so the server refuses the patch for any other object.
  patch["metadata"]["uid"] = ref.uid;
  Send({.method = "PATCH",
        .path = ObjectPath(resource, ref),
        .content_type = "application/strategic-merge-patch+json",
        .body = patch.dump()});
}

void KubeClient::Delete(Resource resource, const ObjectRef& ref) const {
  const Json options = {{"preconditions", {{"uid", ref.uid}}}};
  Send({.method = "DELETE", .path = ObjectPath(resource, ref), .body = options.dump()});
}

std::string KubeClient::List(Resource resource, const std::string& label_selector,
                             const std::function<void(const Json&)>& on_object) const {
  for (std::string next_page;;) {
    const Json page = Send(
        {.path = AllNamespacesPath(resource),
         .query = {{"labelSelector", label_selector}, {"limit", std::to_string(kPageSize)}, {"continue", next_page}}});
    for (const Json& object : page.at("items")) on_object(object);
    next_page = page.at("metadata").value("continue", "");
    if (next_page.empty()) return page["metadata"].at("resourceVersion");
  }
}

void KubeClient::Watch(Resource resource, const std::string& label_selector, const std::string& version,
                       const std::function<void(const std::string&, const Json&)>& on_event,
                       const std::stop_token& stop) const {
  const HttpRequest request{.path = AllNamespacesPath(resource),
                            .query = {{"watch", "true"},
                                      {"labelSelector", label_selector},
                                      {"resourceVersion", version},
                                      {"allowWatchBookmarks", "true"},
                                      {"timeoutSeconds", std::to_string(kWatchTime.count())}},
                            .bearer_token = config_.CurrentToken()};
  const auto on_line = [&](std::string_view line) {
    const Json event = Json::parse(line);
    const Json& object = event.at("object");
    // 410 Gone arrives this way, inside a response of 200.
    if (event.at("type") == "ERROR") throw ApiError(object.value("code", 0), object.value("message", "watch failed"));
    on_event(event["type"], object);
  };
  const HttpResponse response = watches_.StreamLines(request, on_line, stop);
  if (!stop.stop_requested()) ThrowUnlessOk(response);
}

}  // namespace datax::k8s
