#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace datax::k8s {

using Query = std::vector<std::pair<std::string, std::string>>;

// `path` and `query` are plain text; the client escapes them.
struct HttpRequest {
  std::string method = "GET";
  std::string path;
  Query query;
  std::string bearer_token;
  std::string content_type = "application/json";
  std::string body;
};

struct HttpResponse {
  // 0 if no answer came, and then `body` says why.
  int status = 0;
  std::string body;
  // The Retry-After header, if it is a number.
  std::optional<std::chrono::seconds> retry_after;

  bool ok() const { return status >= 200 && status < 300; }
};

// PEM text, or empty for the system's authorities and no client certificate.
struct TlsIdentity {
  std::string authority;
  std::string certificate;
  std::string key;
};

struct HttpOptions {
  // The longest silence.
  std::chrono::seconds timeout{30};
  size_t max_response_bytes = size_t{256} << 20;
  TlsIdentity tls;
};

// A client of one server, and the only code that knows cpprestsdk. Thread-safe. Keep it: a new one is slow to make.
class HttpClient {
 public:
  HttpClient(const std::string& base_url, const HttpOptions& options);
  ~HttpClient();

  HttpResponse Send(const HttpRequest& request) const;

  // Returns at once. `done` is called once, perhaps after this client is gone, on a thread that it must not hold up.
  void SendAsync(const HttpRequest& request, std::function<void(HttpResponse)> done) const;

  // Passes each line of a successful response to `on_line` as it arrives, until the response ends or `stop`.
  HttpResponse StreamLines(const HttpRequest& request, const std::function<void(std::string_view)>& on_line,
                           const std::stop_token& stop) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace datax::k8s
