#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>

namespace datax {

// A job pod's HTTP server. Handlers run on its own threads, until it is destroyed.
class PodServer {
 public:
  struct Reply {
    int status = 200;
    std::string body;
  };
  using Handler = std::function<Reply(std::string_view body)>;

  // Serves health and `metrics` to anyone. `address` is "port" or "host:port".
  PodServer(const std::string& address, std::function<std::string()> metrics);
  ~PodServer();

  // Serves POST on `path` to those whose bearer token has the SHA-256 `token_digest`.
  void AddProtected(std::string_view path, std::string token_digest, Handler handler);

  int port() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace datax
