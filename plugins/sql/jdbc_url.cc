#include "plugins/sql/jdbc_url.h"

#include <algorithm>
#include <charconv>

#include "core/base/error.h"
#include "core/base/secrets.h"
#include "core/base/strings.h"

namespace datax::sql {
namespace {

constexpr auto kNone = std::string_view::npos;

std::string Decode(std::string_view text) {
  std::string decoded;
  while (!text.empty()) {
    unsigned char byte = 0;
    const char* const digits = text.data() + 1;
    const bool escaped =
        text[0] == '%' && text.size() > 2 && std::from_chars(digits, digits + 2, byte, 16).ptr == digits + 2;
    decoded += escaped ? static_cast<char>(byte) : text[0];
    text.remove_prefix(escaped ? 3 : 1);
  }
  return decoded;
}

// Returns what stands before the first `separator`, and leaves what follows it in `text`.
std::string_view TakeUntil(std::string_view& text, char separator) {
  const std::string_view head = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(text.size(), head.size() + 1));
  return head;
}

JdbcUrl::Host ParseHost(std::string_view text, int default_port) {
  JdbcUrl::Host host{.port = default_port};
  if (text.starts_with('[')) {
    host.name = TakeUntil(text, ']').substr(1);
    TakeUntil(text, ':');
  } else {
    host.name = Decode(TakeUntil(text, ':'));
  }
  if (host.name.empty()) host.name = "localhost";
  if (text.empty()) return host;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), host.port);
  // The text is not shown: with a slash in a password, it is part of that password.
  if (error != std::errc() || end != text.end() || host.port < 1 || host.port > UINT16_MAX) {
    throw Fatal("the port must be a number from 1 to 65535");
  }
  return host;
}

}  // namespace

JdbcUrl JdbcUrl::Parse(std::string_view url, const std::vector<std::string>& schemes, int default_port) {
  url = Trim(url);
  const auto prefix = [](const std::string& scheme) { return "jdbc:" + scheme + "://"; };
  const auto scheme =
      std::ranges::find_if(schemes, [&](const auto& name) { return ToLower(url).starts_with(prefix(name)); });
  if (scheme == schemes.end()) throw Fatal("it must read {}host:port/database", prefix(schemes.front()));
  url.remove_prefix(prefix(*scheme).size());

  JdbcUrl parsed;
  std::string_view path = TakeUntil(url, '?');
  std::string_view authority = TakeUntil(path, '/');
  parsed.database = Decode(path);
  if (const size_t at = authority.rfind('@'); at != kNone) {
    std::string_view login = authority.substr(0, at);
    parsed.options["user"] = Decode(TakeUntil(login, ':'));
    parsed.options["password"] = Decode(login);
    authority.remove_prefix(at + 1);
  }
  do {
    parsed.hosts.push_back(ParseHost(Trim(TakeUntil(authority, ',')), default_port));
  } while (!authority.empty());

  while (!url.empty()) {
    std::string_view value = TakeUntil(url, '&');
    std::string_view name = Trim(TakeUntil(value, '='));
    // A URL copied out of an XML file has &amp; between its options, and none of them may be missed.
    if (name.starts_with("amp;")) name.remove_prefix(4);
    parsed.options[ToLower(name)] = Decode(Trim(value));
  }
  RegisterSecret(parsed.Option("password"));
  return parsed;
}

std::string JdbcUrl::Option(std::string_view name, std::string_view fallback) const {
  const auto found = options.find(ToLower(name));
  return found != options.end() ? found->second : std::string(fallback);
}

std::string JdbcUrl::Describe() const { return fmt::format("{}:{}/{}", hosts[0].name, hosts[0].port, database); }

}  // namespace datax::sql
