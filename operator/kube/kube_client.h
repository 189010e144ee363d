#pragma once

#include <functional>
#include <stdexcept>
#include <stop_token>
#include <string>
#include <string_view>

#include "core/base/json.h"
#include "operator/http/http_client.h"
#include "operator/kube/kube_config.h"

namespace datax::k8s {

// A kind of object.
struct Resource {
  std::string_view api_root;
  std::string_view plural;
};

inline constexpr Resource kPods{"/api/v1", "pods"};
inline constexpr Resource kConfigMaps{"/api/v1", "configmaps"};

struct ObjectRef {
  std::string name_space;
  std::string name;
  // Tells this object from a later one of the same name.
  std::string uid;
};

class ApiError : public std::runtime_error {
 public:
  ApiError(int status, const std::string& message) : std::runtime_error(message), status_(status) {}

  bool IsNotFound() const { return status_ == 404; }
  // The name is taken, or the object has changed since it was read.
  bool IsConflict() const { return status_ == 409; }
  // The resourceVersion is too old to watch from.
  bool IsExpired() const { return status_ == 410; }
  // The same request will never be accepted.
  bool IsInvalid() const { return status_ == 400 || status_ == 413 || status_ == 422; }

 private:
  int status_;
};

// Requests to the API server. Each blocks, and throws an ApiError unless it succeeds. Thread-safe.
class KubeClient {
 public:
  explicit KubeClient(KubeConfig config);

  Json Get(Resource resource, const ObjectRef& ref) const;
  // Refuses unknown fields, so that a misspelling in a user's podTemplate is not dropped in silence.
  void Create(Resource resource, const Json& object) const;
  // Conflicts unless `object` has the current resourceVersion. Returns the new one.
  std::string UpdateStatus(Resource resource, const Json& object) const;
  // A strategic merge patch. This and Delete touch only the object with the `ref`'s uid.
  void Patch(Resource resource, const ObjectRef& ref, Json patch) const;
  void Delete(Resource resource, const ObjectRef& ref) const;

  // Passes on each object in every namespace, and returns the resourceVersion to watch from.
  std::string List(Resource resource, const std::string& label_selector,
                   const std::function<void(const Json&)>& on_object) const;
  // Passes on each event after `version`. Returns after some minutes, or at `stop`.
  void Watch(Resource resource, const std::string& label_selector, const std::string& version,
             const std::function<void(const std::string& type, const Json& object)>& on_event,
             const std::stop_token& stop) const;

 private:
  Json Send(HttpRequest request) const;

  KubeConfig config_;
  HttpClient requests_;
  // A quiet watch must outlast the timeout of an ordinary request.
  HttpClient watches_;
};

}  // namespace datax::k8s
