#pragma once

#include <functional>
#include <memory>
#include <string>

#include "operator/http/http_client.h"

namespace datax::k8s {

// Serves pages of plain text on its own threads, until it is destroyed.
class PageServer {
 public:
  // `address` is "port" or "host:port".
  explicit PageServer(const std::string& address);
  ~PageServer();

  void Add(const std::string& path, std::function<HttpResponse()> render);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace datax::k8s
