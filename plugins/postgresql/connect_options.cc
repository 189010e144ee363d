#include "plugins/postgresql/connect_options.h"

#include "core/base/error.h"
#include "core/base/secrets.h"
#include "core/base/strings.h"

namespace datax::pg {
namespace {

void MapTls(const sql::JdbcUrl& url, ConnectOptions& options) {
  const std::string factory = url.Option("sslfactory", "LibPQFactory");
  const bool trusts_anyone = factory.ends_with("NonValidatingFactory");
  const bool trusts_system = factory.ends_with("DefaultJavaSSLFactory");
  if ((!trusts_anyone && !trusts_system && !factory.ends_with("LibPQFactory")) ||
      url.options.contains("sslhostnameverifier")) {
    throw Fatal("a Java class cannot check certificates here; use sslmode=verify-full with sslrootcert");
  }
  if (url.options.contains("sslmode")) {
    options["sslmode"] = ToLower(url.Option("sslmode"));
  } else if (!EqualsIgnoreCase(url.Option("ssl", "false"), "false")) {
    options["sslmode"] = trusts_anyone ? "require" : "verify-full";
  }
  if (trusts_system) options["sslrootcert"] = "/etc/ssl/certs/ca-certificates.crt";
  RegisterSecret(url.Option("sslpassword"));
}

std::string SessionAttributes(const std::string& server_type) {
  static const std::map<std::string, std::string> kAttributes{
      {"primary", "read-write"}, {"master", "read-write"}, {"secondary", "read-only"}, {"slave", "read-only"}};
  const auto found = kAttributes.find(ToLower(server_type));
  return found != kAttributes.end() ? found->second : "any";
}

}  // namespace

ConnectOptions MapOptions(const sql::JdbcUrl& url, const std::string& user, const std::string& password) {
  ConnectOptions options{
      {"dbname", url.database},
      {"user", url.Option("user", user)},
      {"password", url.Option("password", password)},
      {"client_encoding", "UTF8"},
      {"application_name", url.Option("ApplicationName", "datax")},
      {"connect_timeout", url.Option("connectTimeout", "10")},
      {"gssencmode", ToLower(url.Option("gssEncMode", "disable"))},
      {"channel_binding", ToLower(url.Option("channelBinding"))},
      {"target_session_attrs", SessionAttributes(url.Option("targetServerType"))},
      {"options", url.Option("options")},
      // A peer that has vanished is noticed within about a minute.
      {"keepalives_idle", "30"},
      {"keepalives_interval", "10"},
      {"keepalives_count", "3"},
  };
  MapTls(url, options);
  for (const char* name : {"sslrootcert", "sslcert", "sslkey", "sslpassword"}) {
    if (url.options.contains(name)) options[name] = url.Option(name);
  }
  if (const std::string schemas = url.Option("currentSchema"); !schemas.empty()) {
    std::string& arguments = options["options"];
    arguments += " -c search_path=";
    for (const char c : schemas) {
      if (IsSpace(c) || c == '\\') arguments += '\\';
      arguments += c;
    }
  }
  return options;
}

}  // namespace datax::pg
