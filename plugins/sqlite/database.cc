#include "plugins/sqlite/database.h"

#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <thread>
#include <utility>

#include "core/base/log.h"
#include "core/base/strings.h"
#include "plugins/sql/sql_text.h"

namespace datax::sqlite {
namespace {

using sql::SqlError;
using Cause = SqlError::Cause;

bool Exists(const std::string& path) { return access(path.c_str(), F_OK) == 0; }

Cause CauseOf(int code, std::string_view message) {
  if (code == SQLITE_READONLY || code == SQLITE_PERM || code == SQLITE_CANTOPEN) return Cause::kDenied;
  if (code != SQLITE_ERROR) return Cause::kOther;
  // SQLite has one code for all of these.
  if (message.starts_with("no such table")) return Cause::kMissingTable;
  if (message.starts_with("no such column") || Contains(message, "has no column named")) return Cause::kMissingColumn;
  const bool needs_autocommit = message.ends_with("within a transaction") || message.ends_with("inside a transaction");
  return needs_autocommit ? Cause::kNeedsAutocommit : Cause::kOther;
}

bool OnlySetsUpSession(std::string_view statement) {
  const std::vector<std::string> words = sql::Words(statement);
  if (words.size() < 2) return false;
  return words[0] == "pragma" || words[0] == "attach" || (words[0] == "create" && words[1].starts_with("temp"));
}

std::optional<std::string> TextOf(sqlite3_value* value) {
  if (sqlite3_value_type(value) == SQLITE_NULL) return std::nullopt;
  return std::string(BytesOf(value));
}

}  // namespace

std::string_view BytesOf(sqlite3_value* value) {
  const void* const bytes =
      sqlite3_value_type(value) == SQLITE_BLOB ? sqlite3_value_blob(value) : sqlite3_value_text(value);
  return {static_cast<const char*>(bytes), static_cast<size_t>(sqlite3_value_bytes(value))};
}

Database::Database(FileOptions options) : options_(std::move(options)) {
  if (!options_.writes || Exists(path())) {
    // A reader too: else it could not recover after a writer's crash, and would leave -wal and -shm files behind.
    Open(path(), SQLITE_OPEN_READWRITE);
    return;
  }
  if (access(path().substr(0, path().rfind('/') + 1).c_str(), W_OK) != 0) throw SystemError("cannot create", path());
  Open(":memory:", SQLITE_OPEN_READWRITE);
  is_stand_in_ = true;
}

void Database::Open(const std::string& path, int flags) {
  sqlite3* opened = nullptr;
  const int code = sqlite3_open_v2(path.c_str(), &opened, flags | SQLITE_OPEN_NOMUTEX, nullptr);
  handle_.reset(opened);
  if (code != SQLITE_OK) {
    broken_ = true;
    throw LastError(false);
  }
  // By default a name in double quotes that matches no column is taken for a string.
  sqlite3_db_config(opened, SQLITE_DBCONFIG_DQS_DML, 0, nullptr);
  sqlite3_db_config(opened, SQLITE_DBCONFIG_DQS_DDL, 0, nullptr);
  sqlite3_db_config(opened, SQLITE_DBCONFIG_ENABLE_FKEY, options_.foreign_keys ? 1 : 0, nullptr);
  sqlite3_busy_handler(
      opened, [](void* self, int calls) { return static_cast<Database*>(self)->WaitForLock(calls) ? 1 : 0; }, this);
  constexpr int kInstructionsPerCheck = 20'000;
  sqlite3_progress_handler(
      opened, kInstructionsPerCheck, [](void* self) { return static_cast<Database*>(self)->IsBroken() ? 1 : 0; }, this);
}

void Database::LeaveStandIn() {
  is_stand_in_ = false;
  Open(path(), SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE);
  for (const std::string& statement : std::exchange(setup_, {})) Query(statement);
}

bool Database::WaitForLock(int earlier_calls) {
  using namespace std::chrono_literals;
  if (earlier_calls == 0) waiting_since_ = Clock::now();
  const Clock::duration waited = Clock::now() - waiting_since_;
  if (waited >= options_.busy_timeout) {
    // SQLite does not always pass this on: a writer that cannot spill its cache would grow it instead.
    timed_out_ = true;
    broken_ = true;
  }
  if (broken_) return false;
  if (waited >= 1s && !std::exchange(announced_wait_, true)) LogInfo("waiting for a lock on {}", path());
  std::this_thread::sleep_for(1ms * std::min(earlier_calls + 1, 20));
  return true;
}

void Database::ThrowIfUnusable() const {
  if (timed_out_) {
    throw SqlError(ErrorKind::kTransient,
                   fmt::format("{} is locked by another program (busy_timeout in the URL sets the wait)", path()));
  }
  if (broken_) throw SqlError(ErrorKind::kCancelled, "cancelled");
}

SqlError Database::LastError(bool loading) const {
  const int code = sqlite3_errcode(handle());
  std::string message = sqlite3_errmsg(handle());
  const Cause cause = CauseOf(code, message);
  if (code == SQLITE_CONSTRAINT || code == SQLITE_MISMATCH || code == SQLITE_TOOBIG || code == SQLITE_ERROR) {
    if (is_stand_in_ && cause == Cause::kMissingTable) message += fmt::format(" (the file {} does not exist)", path());
    const bool is_dirty = code == SQLITE_CONSTRAINT || (loading && cause == Cause::kOther);
    return {is_dirty ? ErrorKind::kDirty : ErrorKind::kFatal, message, cause};
  }
  if (code == SQLITE_CANTOPEN || code == SQLITE_IOERR) {
    message += fmt::format(" ({})", std::strerror(sqlite3_system_errno(handle())));
  }
  const bool may_pass = code == SQLITE_BUSY || code == SQLITE_PROTOCOL;
  return {may_pass ? ErrorKind::kTransient : ErrorKind::kFatal, fmt::format("{}: {}", path(), message), cause};
}

Statement Database::PrepareNext(const char*& text) {
  ThrowIfUnusable();
  if (is_stand_in_ && Exists(path())) LeaveStandIn();
  sqlite3_stmt* prepared = nullptr;
  if (sqlite3_prepare_v2(handle(), text, -1, &prepared, &text) != SQLITE_OK) {
    ThrowIfUnusable();
    throw LastError(false);
  }
  return Statement(prepared);
}

Statement Database::Prepare(const std::string& text) {
  const char* rest = text.c_str();
  Statement statement = PrepareNext(rest);
  if (!statement || PrepareNext(rest)) throw SqlError(ErrorKind::kFatal, Excerpt(text) + " must be one statement");
  return statement;
}

bool Database::Step(const Statement& statement, bool loading) {
  const bool was_in_transaction = InTransaction();
  const int code = sqlite3_step(statement.get());
  if (code == SQLITE_ROW) return true;
  // Resetting keeps the error's code and message. A statement that is done has taken effect, even if it was
  // interrupted.
  sqlite3_reset(statement.get());
  if (code == SQLITE_DONE) return false;
  ThrowIfUnusable();
  const SqlError error = LastError(loading);
  if (!was_in_transaction || InTransaction()) throw SqlError(error);
  // Whatever came next would commit by itself.
  broken_ = true;
  throw SqlError(error.MayPass() ? error.kind() : ErrorKind::kFatal,
                 fmt::format("{} (this rolled back the whole transaction)", error.what()));
}

std::vector<sql::Row> Database::Query(const std::string& text) {
  std::vector<sql::Row> rows;
  for (const char* rest = text.c_str(); *rest != '\0';) {
    const Statement statement = PrepareNext(rest);
    if (!statement) continue;
    if (is_stand_in_) {
      const std::string source = sqlite3_sql(statement.get());
      if (OnlySetsUpSession(source)) {
        setup_.push_back(source);
      } else if (sqlite3_stmt_readonly(statement.get()) == 0 || sqlite3_column_count(statement.get()) == 0) {
        LeaveStandIn();
        return Query(source + rest);
      }
    }
    const int width = sqlite3_column_count(statement.get());
    if (width > 0) rows.clear();
    while (Step(statement)) {
      sql::Row& row = rows.emplace_back();
      for (int i = 0; i < width; ++i) row.push_back(TextOf(sqlite3_column_value(statement.get(), i)));
    }
  }
  return rows;
}

int64_t Database::QueryInteger(const std::string& query) {
  const Statement statement = Prepare(query);
  return Step(statement) ? sqlite3_column_int64(statement.get(), 0) : 0;
}

}  // namespace datax::sqlite
