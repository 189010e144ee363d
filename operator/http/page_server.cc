#include "operator/http/page_server.h"

#include <CivetServer.h>

#include <list>

#include "core/base/error.h"

namespace datax::k8s {
namespace {

class Page : public CivetHandler {
 public:
  explicit Page(std::function<HttpResponse()> render) : render_(std::move(render)) {}

  bool handleGet(CivetServer* /*server*/, mg_connection* connection) override {
    const HttpResponse page = render_();
    if (page.ok()) {
      mg_send_http_ok(connection, "text/plain; charset=utf-8", static_cast<long long>(page.body.size()));
      mg_write(connection, page.body.data(), page.body.size());
    } else {
      mg_send_http_error(connection, page.status, "%s", page.body.c_str());
    }
    return true;
  }

 private:
  std::function<HttpResponse()> render_;
};

}  // namespace

struct PageServer::State {
  explicit State(const std::string& address) : server({"listening_ports", address, "num_threads", "2"}) {}

  std::list<Page> pages;
  CivetServer server;
};

PageServer::PageServer(const std::string& address)
    : state_(WithContext("cannot listen on " + address, [&] { return std::make_unique<State>(address); })) {}

PageServer::~PageServer() = default;

void PageServer::Add(const std::string& path, std::function<HttpResponse()> render) {
  state_->server.addHandler(path, state_->pages.emplace_back(std::move(render)));
}

}  // namespace datax::k8s
