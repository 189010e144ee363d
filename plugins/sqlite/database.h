#pragma once

#include <sqlite3.h>

#include <atomic>
#include <chrono>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/stop.h"
#include "plugins/sql/connection.h"

namespace datax::sqlite {

struct FileOptions {
  std::string path;
  bool writes = false;
  bool foreign_keys = true;
  Clock::duration busy_timeout = std::chrono::minutes(1);
};

struct Release {
  void operator()(sqlite3* handle) const { sqlite3_close_v2(handle); }
  void operator()(sqlite3_stmt* statement) const { sqlite3_finalize(statement); }
};
using Statement = std::unique_ptr<sqlite3_stmt, Release>;

// The bytes of a blob, or any other value that is not NULL as text.
std::string_view BytesOf(sqlite3_value* value);

// An open SQLite file. Failures throw SqlError.
//
// Until something is written to a file that does not exist, an empty database in memory stands in for it.
class Database {
 public:
  // The path must be canonical. Waits for no lock.
  explicit Database(FileOptions options);
  Database(const Database&) = delete;
  Database& operator=(const Database&) = delete;

  const std::string& path() const { return options_.path; }
  sqlite3* handle() const { return handle_.get(); }
  bool InTransaction() const { return sqlite3_get_autocommit(handle()) == 0; }

  // Runs one statement or several, and returns the rows of the last that has any columns.
  std::vector<sql::Row> Query(const std::string& text);
  // The first value of a query's first row, or 0.
  int64_t QueryInteger(const std::string& query);
  // `text` must be exactly one statement.
  Statement Prepare(const std::string& text);
  // Returns whether there is a row. With `loading`, an expression that fails is the row's fault, and so dirty.
  bool Step(const Statement& statement, bool loading = false);

  // Any thread may call these two.
  void Interrupt() noexcept { broken_ = true; }
  bool IsBroken() const { return broken_; }

 private:
  void Open(const std::string& path, int flags);
  void LeaveStandIn();
  // Takes the first statement off `text`, which ends with a NUL. Null if that is blank or a comment.
  Statement PrepareNext(const char*& text);
  bool WaitForLock(int earlier_calls);
  void ThrowIfUnusable() const;
  sql::SqlError LastError(bool loading) const;

  FileOptions options_;
  std::unique_ptr<sqlite3, Release> handle_;
  bool is_stand_in_ = false;
  // The statements that set up the stand-in's session, to be run again on the file.
  std::vector<std::string> setup_;
  Clock::time_point waiting_since_;
  bool announced_wait_ = false;
  bool timed_out_ = false;
  std::atomic<bool> broken_ = false;
};

}  // namespace datax::sqlite
