#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace datax::sql {

// jdbc:<scheme>://[user[:password]@]host[:port][,host...]/database[?name=value&...], with its escapes decoded.
struct JdbcUrl {
  struct Host {
    std::string name;
    int port = 0;
  };

  // Throws unless the scheme is one of `schemes`, the first of which is the usual one.
  static JdbcUrl Parse(std::string_view url, const std::vector<std::string>& schemes, int default_port);

  // The value of an option, whatever the case of its name.
  std::string Option(std::string_view name, std::string_view fallback = "") const;
  // "host:port/database", for messages.
  std::string Describe() const;

  std::vector<Host> hosts;
  std::string database;
  // By their names in lower case. A user and password before the host are here too.
  std::map<std::string, std::string> options;
};

}  // namespace datax::sql
