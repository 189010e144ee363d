#include "plugins/mysql/login.h"

#include <errmsg.h>
#include <mysql/plugin_auth.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>

#include <mutex>

#include "core/base/strings.h"
#include "plugins/mysql/errors.h"

namespace datax::mysql {
namespace {

using Mode = TlsOptions::Mode;

// From <mysql/client_plugin.h>, which includes a header that Connector/C does not install.
constexpr int kAuthenticationPlugin = 2;
constexpr unsigned kAuthenticationInterface = 0x0100;
struct AuthenticationPlugin {
  st_mysql_client_plugin header;
  int (*authenticate)(MYSQL_PLUGIN_VIO*, MYSQL*);
};

// Unless it also checks the certificate, Connector/C 3.3 logs in without TLS if the server offers none. This
// authentication method runs before the first byte is sent. It stops there, or sends no password, upon which the
// server names the account's real method.
constexpr const char* kTlsGuard = "datax_tls_guard";
constexpr int kNoTlsOffered = CR_WRONG_HOST_INFO;

int RequireTls(MYSQL_PLUGIN_VIO* channel, MYSQL* handle) {
  if ((handle->server_capabilities & CLIENT_SSL) == 0) return kNoTlsOffered;
  return channel->write_packet(channel, nullptr, 0) == 0 ? CR_OK : CR_ERROR;
}

void LoadPlugins() {
  static AuthenticationPlugin guard{
      {.type = kAuthenticationPlugin, .interface_version = kAuthenticationInterface, .name = kTlsGuard}, RequireTls};
  mysql_library_init(0, nullptr, nullptr);
  const Handle scratch(mysql_init(nullptr));
  // This fails, harmlessly, if the reader or the writer has already done it.
  mysql_client_register_plugin(scratch.get(), &guard.header);
  // Of two threads that load a plugin on demand, one fails.
  mysql_client_find_plugin(scratch.get(), "caching_sha2_password", kAuthenticationPlugin);
}

void Set(MYSQL* handle, mysql_option option, const void* value) {
  if (mysql_options(handle, option, value) != 0) throw Fatal("Connector/C lacks option {}", static_cast<int>(option));
}

void SetText(MYSQL* handle, mysql_option option, const std::string& value) {
  if (!value.empty()) Set(handle, option, value.c_str());
}

void SetTls(MYSQL* handle, const TlsOptions& tls) {
  const my_bool wanted = tls.mode != Mode::kDisabled ? 1 : 0;
  const my_bool checks_name = tls.mode == Mode::kVerifyIdentity ? 1 : 0;
  Set(handle, MYSQL_OPT_SSL_ENFORCE, &wanted);
  Set(handle, MYSQL_OPT_SSL_VERIFY_SERVER_CERT, &checks_name);
  SetText(handle, MYSQL_OPT_SSL_CA, tls.authority);
  SetText(handle, MYSQL_OPT_SSL_CERT, tls.certificate);
  SetText(handle, MYSQL_OPT_SSL_KEY, tls.key);
  SetText(handle, MARIADB_OPT_TLS_VERSION, tls.versions);
  if (tls.mode >= Mode::kRequired) {
    Set(handle, MYSQL_DEFAULT_AUTH, kTlsGuard);
  } else {
    // The other methods send the password as it is.
    Set(handle, MARIADB_OPT_RESTRICTED_AUTH,
        "mysql_native_password,caching_sha2_password,sha256_password,client_ed25519,parsec");
  }
}

// A peer that has vanished is noticed within a minute.
void KeepAlive(int socket) {
  for (const auto& [option, value] : {std::pair{TCP_KEEPIDLE, 30}, {TCP_KEEPINTVL, 10}, {TCP_KEEPCNT, 3}}) {
    setsockopt(socket, IPPROTO_TCP, option, &value, sizeof value);
  }
}

sql::SqlError LoginError(MYSQL* handle, const TlsOptions& tls) {
  const unsigned code = mysql_errno(handle);
  const std::string message = mysql_error(handle);
  if (code == kNoTlsOffered) return {ErrorKind::kFatal, "the URL asks for TLS (SSL), which the server does not offer"};
  if (code == CR_PLUGIN_NOT_ALLOWED) {
    return {ErrorKind::kFatal, "the account's authentication method shows the password, so it needs sslMode=REQUIRED"};
  }
  if (code != CR_SSL_CONNECTION_ERROR) {
    const ServerError error(code, message, ErrorKind::kFatal);
    return {error.kind(), message};
  }
  const bool was_cut_off = Contains(message, "unexpected eof") || Contains(message, "reset by peer");
  const char* hint = tls.mode == Mode::kPreferred  ? " (useSSL=false connects without TLS)"
                     : tls.mode >= Mode::kVerifyCa ? " (serverSslCert names the authority's PEM file; "
                                                     "sslMode=REQUIRED alone encrypts without checking the server)"
                                                   : "";
  return {was_cut_off ? ErrorKind::kTransient : ErrorKind::kFatal, message + hint};
}

Handle LogIn(const Options& options, const sql::JdbcUrl::Host& host) {
  Handle handle(mysql_init(nullptr));
  if (!handle) throw std::bad_alloc();
  const unsigned protocol = MYSQL_PROTOCOL_TCP;
  const unsigned load_data = options.load_data ? 1 : 0;
  Set(handle.get(), MYSQL_OPT_PROTOCOL, &protocol);
  Set(handle.get(), MYSQL_OPT_LOCAL_INFILE, &load_data);
  Set(handle.get(), MYSQL_SET_CHARSET_NAME, "utf8mb4");
  Set(handle.get(), MYSQL_OPT_CONNECT_TIMEOUT, &options.connect_seconds);
  Set(handle.get(), MYSQL_OPT_READ_TIMEOUT, &options.socket_seconds);
  Set(handle.get(), MYSQL_OPT_WRITE_TIMEOUT, &options.socket_seconds);
  SetText(handle.get(), MYSQL_SERVER_PUBLIC_KEY, options.public_key_file);
  SetTls(handle.get(), options.tls);
  const unsigned long flags =
      CLIENT_MULTI_STATEMENTS | CLIENT_PS_MULTI_RESULTS | (options.compress ? CLIENT_COMPRESS : 0);
  if (mysql_real_connect(handle.get(), host.name.c_str(), options.user.c_str(), options.password.c_str(),
                         options.url.database.c_str(), static_cast<unsigned>(host.port), nullptr, flags) == nullptr) {
    throw LoginError(handle.get(), options.tls);
  }
  KeepAlive(mysql_get_socket(handle.get()));
  return handle;
}

}  // namespace

Handle LogIn(const Options& options) {
  static std::once_flag once;
  std::call_once(once, LoadPlugins);
  for (size_t i = 0;; ++i) {
    try {
      return LogIn(options, options.url.hosts[i]);
    } catch (const Error& error) {
      if (!error.MayPass() || i + 1 == options.url.hosts.size()) throw;
    }
  }
}

}  // namespace datax::mysql
