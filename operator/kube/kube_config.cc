#include "operator/kube/kube_config.h"

#include <cstdlib>
#include <filesystem>
#include <nlohmann/json.hpp>

#include "core/base/file.h"
#include "core/base/strings.h"
#include "core/job/job_file.h"
#include "core/job/settings.h"
#include "operator/base/crypto.h"

namespace datax::k8s {
namespace {

namespace fs = std::filesystem;

constexpr size_t kMaxFileBytes = size_t{4} << 20;

// A kubeconfig lists each `kind` as {name: ..., <kind>: {...}} under "<kind>s".
Settings FindNamed(const Settings& file, const std::string& kind, const std::string& name) {
  for (const Settings& entry : file[kind + "s"].Items()) {
    if (entry["name"].Text() == name) return entry[kind];
  }
  throw Fatal("there is no {} named {}", kind, Excerpt(name));
}

// PEM text is given in place as "<key>-data", or as a path from the kubeconfig's folder.
std::string ReadPem(const Settings& owner, const std::string& key, const fs::path& folder) {
  if (const Settings data = owner[key + "-data"]; !data.IsBlank()) {
    return WithContext(data.path(), [&] { return DecodeBase64(data.Text()); });
  }
  return owner[key].IsBlank() ? "" : ReadFile(folder / owner[key].Text(), kMaxFileBytes);
}

KubeConfig ReadCurrentContext(const Settings& file, const fs::path& folder) {
  const Settings context = FindNamed(file, "context", file["current-context"].NonBlankText());
  const Settings cluster = FindNamed(file, "cluster", context["cluster"].Text());
  const Settings user = FindNamed(file, "user", context["user"].Text());
  for (const std::string_view key : {"exec", "auth-provider", "username"}) {
    if (user[key]) throw user[key].Invalid("is not supported; use a token or a client certificate");
  }
  return {.server = cluster["server"].NonBlankText(),
          .tls = {ReadPem(cluster, "certificate-authority", folder), ReadPem(user, "client-certificate", folder),
                  ReadPem(user, "client-key", folder)},
          .token = user["token"].TextOr(""),
          .token_file = user["tokenFile"].IsBlank() ? fs::path() : folder / user["tokenFile"].Text()};
}

}  // namespace

std::string KubeConfig::CurrentToken() const {
  return std::string(Trim(token_file.empty() ? token : ReadFile(token_file, kMaxFileBytes)));
}

KubeConfig InClusterConfig() {
  const char* host = std::getenv("KUBERNETES_SERVICE_HOST");
  const char* port = std::getenv("KUBERNETES_SERVICE_PORT");
  if (host == nullptr || port == nullptr) throw Fatal("this is not a pod; name a cluster with --kubeconfig");
  const fs::path account = "/var/run/secrets/kubernetes.io/serviceaccount";
  return {.server = fmt::format("https://{}:{}", host, port),
          .tls = {.authority = ReadFile(account / "ca.crt", kMaxFileBytes)},
          .token_file = account / "token"};
}

KubeConfig LoadKubeConfig(const std::string& path) {
  const std::string text = ReadFile(path, kMaxFileBytes);
  return WithContext(path, [&] {
    return ReadCurrentContext(Settings(std::make_shared<const Json>(ParseYaml(text)), ""),
                              fs::path(path).parent_path());
  });
}

}  // namespace datax::k8s
