#include "runner/pod/pod_server.h"

#include <gtest/gtest.h>

#include <future>
#include <thread>

#include "operator/base/crypto.h"
#include "operator/http/http_client.h"

// cpprestsdk's threads drop the continuations that are still queued when the process exits.
extern "C" const char* __lsan_default_suppressions() { return "leak:libcpprest\nleak:pplx::\nleak:Concurrency::\n"; }
// The library is not instrumented, so ThreadSanitizer misses the atomic counts that order its objects' release.
extern "C" const char* __tsan_default_suppressions() { return "race:libcpprest\nrace:pplx::\n"; }

namespace datax {
namespace {

using namespace std::chrono_literals;

// The operator's client against the pods' server.
class PodServerTest : public testing::Test {
 protected:
  std::optional<PodServer> server{std::in_place, "127.0.0.1:0", [] { return "one\ntwo\n"; }};
  const std::string url = "http://127.0.0.1:" + std::to_string(server->port());
  const k8s::HttpClient client{url, {.max_response_bytes = 1000}};
};

TEST_F(PodServerTest, NeedsTheTokenForAllButMetricsAndHealth) {
  server->AddProtected("/echo", k8s::Sha256("token"),
                       [](auto body) { return PodServer::Reply{200, std::string(body)}; });
  const std::vector<std::pair<k8s::HttpRequest, int>> cases = {
      {{.path = "/metrics"}, 200},
      {{.path = "/healthz"}, 200},
      {{.method = "POST", .path = "/echo", .bearer_token = "token"}, 200},
      {{.method = "POST", .path = "/echo"}, 401},
      {{.method = "POST", .path = "/echo", .bearer_token = "other"}, 401},
      {{.method = "POST", .path = "/echo", .bearer_token = k8s::Sha256("token")}, 401},
      {{.path = "/echo", .bearer_token = "token"}, 405},
      {{.path = "/etc/passwd"}, 404},
  };
  for (const auto& [request, status] : cases) {
    EXPECT_EQ(client.Send(request).status, status) << request.method << request.path << request.bearer_token;
  }
  EXPECT_EQ(client.Send({.method = "POST", .path = "/echo", .bearer_token = "token", .body = "hi"}).body, "hi");
}

TEST_F(PodServerTest, FinishesItsAnswersBeforeItStops) {
  std::promise<void> asked;
  server->AddProtected("/slow", k8s::Sha256("token"), [&](auto) {
    asked.set_value();
    std::this_thread::sleep_for(50ms);
    return PodServer::Reply{200, "done"};
  });
  auto answer = std::async([&] { return client.Send({.method = "POST", .path = "/slow", .bearer_token = "token"}); });
  asked.get_future().wait();
  server.reset();
  EXPECT_EQ(answer.get().body, "done");
  EXPECT_EQ(client.Send({.path = "/healthz"}).status, 0);
}

TEST_F(PodServerTest, TheClientStreamsLinesAndRefusesAnOversizedAnswer) {
  std::vector<std::string> lines;
  EXPECT_TRUE(client.StreamLines({.path = "/metrics"}, [&](auto line) { lines.emplace_back(line); }, {}).ok());
  EXPECT_EQ(lines, (std::vector<std::string>{"one", "two"}));

  server->AddProtected("/big", k8s::Sha256("token"),
                       [](auto) { return PodServer::Reply{200, std::string(1 << 20, 'x')}; });
  EXPECT_EQ(client.Send({.method = "POST", .path = "/big", .bearer_token = "token"}).body, "the answer is too large");
}

}  // namespace
}  // namespace datax
