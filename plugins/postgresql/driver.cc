#include "plugins/postgresql/driver.h"

#include "plugins/postgresql/connect_options.h"
#include "plugins/postgresql/connection.h"

namespace datax::pg {
namespace {

class Server : public sql::Endpoint {
 public:
  Server(const std::string& url, const Settings& parameters)
      : url_(sql::JdbcUrl::Parse(url, {"postgresql"}, 5432)),
        options_(MapOptions(url_, parameters["username"].NonBlankText(), parameters["password"].TextOr(""))) {}

  std::string Name() const override { return url_.Describe(); }
  std::string Host() const override { return url_.hosts.front().name; }

  std::unique_ptr<sql::Connection> Connect() const override {
    for (size_t i = 0;; ++i) {
      ConnectOptions options = options_;
      options["host"] = url_.hosts[i].name;
      options["port"] = std::to_string(url_.hosts[i].port);
      try {
        return std::make_unique<Connection>(options);
      } catch (const Error& error) {
        if (!error.MayPass() || i + 1 == url_.hosts.size()) throw;
      }
    }
  }

 private:
  sql::JdbcUrl url_;
  ConnectOptions options_;
};

std::unique_ptr<sql::Endpoint> Locate(const std::string& url, const Settings& parameters, sql::Side /*side*/) {
  return std::make_unique<Server>(url, parameters);
}

}  // namespace

const sql::Driver& TheDriver() {
  static const sql::Driver kDriver{
      {.name = "PostgreSQL",
       .example_url = "jdbc:postgresql://localhost:5432/database",
       .can_replace = false,
       .session_covers_statements = true,
       .server_id_query = "SELECT extract(epoch FROM pg_postmaster_start_time()) || current_database()",
       .share_lock = "FOR SHARE",
       .reader_parameters = {{"mandatoryEncoding", Parameter::Use::kIgnored, "", "The server converts text to UTF-8."},
                             {"checkSlave", Parameter::Use::kIgnored, "", "DataX uses it only for MySQL."}}},
      Locate};
  return kDriver;
}

}  // namespace datax::pg
