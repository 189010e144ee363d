#pragma once

#include <mysql.h>

#include <memory>

#include "plugins/mysql/options.h"

namespace datax::mysql {

struct HandleCloser {
  void operator()(MYSQL* handle) const { mysql_close(handle); }
};
using Handle = std::unique_ptr<MYSQL, HandleCloser>;

// Logs in to the first of the URL's hosts that can be reached.
Handle LogIn(const Options& options);

}  // namespace datax::mysql
