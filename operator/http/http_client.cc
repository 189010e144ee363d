#include "operator/http/http_client.h"

#include <cpprest/http_client.h>
#include <pplx/threadpool.h>

#include <algorithm>
#include <array>
#include <future>
#include <mutex>

#include "core/base/error.h"

namespace datax::k8s {
namespace {

namespace http = web::http;
namespace ssl = boost::asio::ssl;

// These only move bytes. cpprestsdk would start 40.
constexpr size_t kNetworkThreads = 4;

void UseIdentity(const TlsIdentity& tls, ssl::context& context) {
  if (!tls.authority.empty()) context.add_certificate_authority(boost::asio::buffer(tls.authority));
  if (tls.certificate.empty()) return;
  context.use_certificate_chain(boost::asio::buffer(tls.certificate));
  context.use_private_key(boost::asio::buffer(tls.key), ssl::context::pem);
}

http::client::http_client MakeClient(const std::string& base_url, const HttpOptions& options) {
  static std::once_flag pool_started;
  std::call_once(pool_started, [] { crossplat::threadpool::initialize_with_threads(kNetworkThreads); });

  // Later, a bad certificate would show only as a failed handshake.
  WithContext("cannot use the TLS certificates", [&] {
    ssl::context trial(ssl::context::tls_client);
    UseIdentity(options.tls, trial);
  });
  http::client::http_client_config config;
  config.set_timeout(options.timeout);
  config.set_max_redirects(0);
  config.set_ssl_context_callback([tls = options.tls](ssl::context& context) { UseIdentity(tls, context); });
  return {base_url, config};
}

http::http_request Translate(const HttpRequest& request) {
  web::uri_builder uri;
  uri.set_path(request.path, true);
  for (const auto& [name, value] : request.query) uri.append_query(name, value);
  http::http_request translated(request.method);
  translated.set_request_uri(uri.to_uri());
  if (!request.bearer_token.empty()) translated.headers().add("Authorization", "Bearer " + request.bearer_token);
  if (request.body.empty()) return translated;
  // Given a string, cpprestsdk would cast its buffer to an unrelated type.
  translated.set_body(std::vector<unsigned char>(request.body.begin(), request.body.end()));
  translated.headers().set_content_type(request.content_type);
  return translated;
}

pplx::task<HttpResponse> ReadWhole(const http::http_response& response) {
  std::optional<std::chrono::seconds> retry_after;
  if (int seconds = 0; response.headers().match("Retry-After", seconds)) retry_after.emplace(seconds);
  return response.extract_utf8string(true).then([status = response.status_code(), retry_after](std::string body) {
    return HttpResponse{status, std::move(body), retry_after};
  });
}

// cpprestsdk often gives "Operation not permitted" as the code for a dead server, so only its text is used.
HttpResponse NoAnswer(const std::exception& error) { return {0, error.what()}; }

void ReadLines(const http::http_response& response, const std::function<void(std::string_view)>& on_line) {
  auto stream = response.body().streambuf();
  std::string pending;
  std::array<uint8_t, 65536> block{};
  // getn waits for all that it is asked for, so ask for no more than has arrived.
  while (const size_t count = stream.getn(block.data(), std::clamp<size_t>(stream.in_avail(), 1, block.size())).get()) {
    pending.append(reinterpret_cast<const char*>(block.data()), count);
    size_t begin = 0;
    for (size_t end = 0; (end = pending.find('\n', begin)) != std::string::npos; begin = end + 1) {
      on_line(std::string_view(pending).substr(begin, end - begin));
    }
    pending.erase(0, begin);
  }
}

// The process ends if a task fails and nobody has looked.
void IgnoreOutcome(const pplx::task<http::http_response>& task) {
  task.then([](const pplx::task<http::http_response>& ended) {
    try {
      ended.wait();
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the reader of the stream gets the same error
    }
  });
}

}  // namespace

struct HttpClient::State {
  http::client::http_client client;
  size_t max_response_bytes;
};

HttpClient::HttpClient(const std::string& base_url, const HttpOptions& options)
    : state_(std::make_unique<State>(MakeClient(base_url, options), options.max_response_bytes)) {}

HttpClient::~HttpClient() = default;

HttpResponse HttpClient::Send(const HttpRequest& request) const {
  const auto answer = std::make_shared<std::promise<HttpResponse>>();
  SendAsync(request, [answer](HttpResponse response) { answer->set_value(std::move(response)); });
  return answer->get_future().get();
}

void HttpClient::SendAsync(const HttpRequest& request, std::function<void(HttpResponse)> done) const {
  const pplx::cancellation_token_source too_large;
  http::http_request translated = Translate(request);
  translated.set_progress_handler(
      [too_large, limit = state_->max_response_bytes](http::message_direction::direction way, uint64_t bytes) {
        if (way == http::message_direction::download && bytes > limit) too_large.cancel();
      });
  state_->client.request(translated, too_large.get_token())
      .then([](const http::http_response& response) { return response.content_ready(); })
      .then(ReadWhole)
      .then([too_large, done = std::move(done)](const pplx::task<HttpResponse>& task) {
        HttpResponse response;
        try {
          response = task.get();
        } catch (const std::exception& error) {
          response = NoAnswer(error);
        }
        if (too_large.get_token().is_canceled()) response = {0, "the answer is too large"};
        done(std::move(response));
      });
}

HttpResponse HttpClient::StreamLines(const HttpRequest& request, const std::function<void(std::string_view)>& on_line,
                                     const std::stop_token& stop) const {
  const pplx::cancellation_token_source cancellation;
  const std::stop_callback cancel_on_stop(stop, [&] { cancellation.cancel(); });
  try {
    const http::http_response response = state_->client.request(Translate(request), cancellation.get_token()).get();
    IgnoreOutcome(response.content_ready());
    if (response.status_code() != http::status_codes::OK) return ReadWhole(response).get();
    ReadLines(response, on_line);
    return {response.status_code()};
  } catch (const http::http_exception& error) {
    return NoAnswer(error);
  } catch (...) {
    // Else the rest of the response would pile up unread.
    cancellation.cancel();
    throw;
  }
}

}  // namespace datax::k8s
