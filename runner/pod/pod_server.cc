#include "runner/pod/pod_server.h"

#include <CivetServer.h>
#include <fmt/format.h>
#include <openssl/sha.h>

#include <array>
#include <list>
#include <mutex>
#include <shared_mutex>
#include <thread>

#include "core/base/secrets.h"
#include "core/base/stop.h"
#include "core/cluster/pod_layout.h"

namespace datax {
namespace {

using Reply = PodServer::Reply;

constexpr size_t kMaxRequestBytes = 65536;

// Comparing digests leaks nothing of the token through timing.
bool HasToken(mg_connection* connection, std::string_view token_digest) {
  constexpr std::string_view kScheme = "Bearer ";
  const char* header = mg_get_header(connection, "Authorization");
  if (header == nullptr || !std::string_view(header).starts_with(kScheme)) return false;
  const std::string_view token = header + kScheme.size();
  std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
  SHA256(reinterpret_cast<const unsigned char*>(token.data()), token.size(), digest.data());
  return fmt::format("{:02x}", fmt::join(digest, "")) == token_digest;
}

std::string ReadBody(mg_connection* connection) {
  std::string body;
  std::array<char, 4096> block{};
  for (int count = 0; (count = mg_read(connection, block.data(), block.size())) > 0;) {
    body.append(block.data(), static_cast<size_t>(count));
    if (body.size() > kMaxRequestBytes) throw Fatal("the request is larger than {} bytes", kMaxRequestBytes);
  }
  return body;
}

class Route : public CivetHandler {
 public:
  Route(std::string_view method, std::function<Reply(mg_connection*)> respond)
      : method_(method), respond_(std::move(respond)) {}

  void AwaitAnswers() { const std::lock_guard lock(answering_); }

  bool handleGet(CivetServer* /*server*/, mg_connection* connection) override { return Handle(connection); }
  bool handlePost(CivetServer* /*server*/, mg_connection* connection) override { return Handle(connection); }

 private:
  bool Handle(mg_connection* connection) {
    const std::shared_lock lock(answering_);
    Reply reply{405, "wrong method"};
    try {
      if (method_ == CivetServer::getMethod(connection)) reply = respond_(connection);
    } catch (const std::exception& error) {
      reply = {400, Redact(error.what())};
    }
    const std::string head = fmt::format(
        "HTTP/1.1 {} {}\r\nContent-Type: text/plain; charset=utf-8\r\nContent-Length: {}\r\nConnection: close\r\n\r\n",
        reply.status, mg_get_response_code_text(connection, reply.status), reply.body.size());
    mg_write(connection, head.data(), head.size());
    mg_write(connection, reply.body.data(), reply.body.size());
    return true;
  }

  std::string_view method_;
  std::function<Reply(mg_connection*)> respond_;
  std::shared_mutex answering_;
};

}  // namespace

struct PodServer::State {
  explicit State(const std::string& address) : server({"listening_ports", address, "num_threads", "4"}) {}

  void Add(std::string_view method, std::string_view path, std::function<Reply(mg_connection*)> respond) {
    server.addHandler(std::string(path), routes.emplace_back(method, std::move(respond)));
  }

  std::list<Route> routes;
  CivetServer server;
};

PodServer::PodServer(const std::string& address, std::function<std::string()> metrics)
    : state_(WithContext("cannot listen on " + address, [&] { return std::make_unique<State>(address); })) {
  state_->Add("GET", kHealthPath, [](mg_connection*) { return Reply{.body = "ok\n"}; });
  state_->Add("GET", kMetricsPath, [metrics = std::move(metrics)](mg_connection*) { return Reply{.body = metrics()}; });
}

PodServer::~PodServer() {
  // Once stopped, civetweb writes nothing more, and the answer to the last step would be lost.
  for (Route& route : state_->routes) route.AwaitAnswers();
  // civetweb notices a stop only after two seconds or when a connection arrives, and every job would wait for that.
  const std::jthread knocker([own_port = port()](const std::stop_token& stop) {
    while (SleepFor(std::chrono::milliseconds(5), stop)) {
      mg_close_connection(mg_connect_client("127.0.0.1", own_port, 0, nullptr, 0));
    }
  });
  state_->server.close();
}

void PodServer::AddProtected(std::string_view path, std::string token_digest, Handler handler) {
  state_->Add("POST", path,
              [digest = std::move(token_digest), handler = std::move(handler)](mg_connection* connection) {
                if (!HasToken(connection, digest)) return Reply{401, "the job's token is missing or wrong"};
                return handler(ReadBody(connection));
              });
}

int PodServer::port() const { return state_->server.getListeningPorts().front(); }

}  // namespace datax
