#pragma once

#include <string>

#include "operator/http/http_client.h"

namespace datax::k8s {

// Where the API server is, and who we are to it.
struct KubeConfig {
  std::string server;
  TlsIdentity tls;
  std::string token;
  std::string token_file;

  // Reads `token_file` anew each time, since the kubelet replaces it.
  std::string CurrentToken() const;
};

// The pod's own service account.
KubeConfig InClusterConfig();

// The current context of a kubeconfig file.
KubeConfig LoadKubeConfig(const std::string& path);

}  // namespace datax::k8s
