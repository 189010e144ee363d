#include "plugins/mysql/errors.h"

#include <errmsg.h>
#include <mysqld_error.h>

#include <algorithm>
#include <charconv>

#include "core/base/strings.h"

namespace datax::mysql {
namespace {

using Cause = sql::SqlError::Cause;

// Codes that only MySQL has, and so Connector/C's headers lack.
constexpr unsigned kLockNowait = 3572;
constexpr unsigned kSessionKilled = 3169;
constexpr unsigned kIdleTooLong = 4031;
constexpr unsigned kCheckViolated = 3819;
constexpr unsigned kWrongSrid = 3643;
constexpr unsigned kLocalFilesDisabled = 3948;

bool IsAnyOf(unsigned code, std::initializer_list<unsigned> codes) {
  return std::ranges::find(codes, code) != codes.end();
}

ErrorKind KindOf(unsigned code, ErrorKind otherwise) {
  if (IsAnyOf(code, {ER_LOCK_DEADLOCK, ER_LOCK_WAIT_TIMEOUT, ER_CHECKREAD, kLockNowait})) return ErrorKind::kConflict;
  if (IsAnyOf(code, {CR_CONNECTION_ERROR, CR_CONN_HOST_ERROR, CR_UNKNOWN_HOST, CR_SERVER_GONE_ERROR, CR_SERVER_LOST,
                     CR_SERVER_LOST_EXTENDED, ER_SERVER_SHUTDOWN, ER_CON_COUNT_ERROR, ER_TOO_MANY_USER_CONNECTIONS,
                     ER_USER_LIMIT_REACHED, ER_QUERY_INTERRUPTED, ER_CONNECTION_KILLED, ER_TABLE_DEF_CHANGED,
                     ER_NEED_REPREPARE, kSessionKilled, kIdleTooLong})) {
    return ErrorKind::kTransient;
  }
  if (IsAnyOf(code, {WARN_DATA_TRUNCATED, ER_TRUNCATED_WRONG_VALUE_FOR_FIELD, ER_INVALID_CHARACTER_STRING,
                     ER_NO_PARTITION_FOR_GIVEN_VALUE, ER_VIEW_CHECK_FAILED, ER_TOO_BIG_ROWSIZE, kCheckViolated,
                     kWrongSrid})) {
    return ErrorKind::kDirty;
  }
  // The job or the table is at fault, whichever row met it.
  if (IsAnyOf(code, {ER_NO_DEFAULT_FOR_FIELD, ER_NO_DEFAULT_FOR_VIEW_FIELD, ER_NON_UNIQ_ERROR, ER_RECORD_FILE_FULL})) {
    return ErrorKind::kFatal;
  }
  return otherwise;
}

Cause CauseOf(unsigned code) {
  if (IsAnyOf(code, {ER_NO_SUCH_TABLE, ER_BAD_DB_ERROR})) return Cause::kMissingTable;
  if (code == ER_BAD_FIELD_ERROR) return Cause::kMissingColumn;
  if (IsAnyOf(code, {ER_DBACCESS_DENIED_ERROR, ER_TABLEACCESS_DENIED_ERROR, ER_COLUMNACCESS_DENIED_ERROR,
                     ER_SPECIFIC_ACCESS_DENIED_ERROR, ER_KILL_DENIED_ERROR, ER_OPTION_PREVENTS_STATEMENT,
                     ER_CANT_EXECUTE_IN_READ_ONLY_TRANSACTION, ER_READ_ONLY_MODE})) {
    return Cause::kDenied;
  }
  return IsAnyOf(code, {ER_CANT_CHANGE_TX_CHARACTERISTICS, ER_CANT_DO_THIS_DURING_AN_TRANSACTION})
             ? Cause::kNeedsAutocommit
             : Cause::kOther;
}

constexpr std::string_view kAtRow = " at row ";

// The number counts within one statement, so it would mislead whoever reads the message.
std::string_view WithoutRowNumber(std::string_view message) {
  const size_t at = message.rfind(kAtRow);
  const bool is_last = at != std::string_view::npos && std::ranges::all_of(message.substr(at + kAtRow.size()), IsDigit);
  return is_last ? message.substr(0, at) : message;
}

// From "... column 'name'" or "... column `database`.`table`.`name`".
std::string_view LastQuotedName(std::string_view message) {
  if (!Contains(message, " column ") || !(message.ends_with('\'') || message.ends_with('`'))) return "";
  const char quote = message.back();
  message.remove_suffix(1);
  return message.substr(message.rfind(quote) + 1);
}

}  // namespace

ServerError::ServerError(unsigned number, std::string_view message, ErrorKind otherwise)
    : SqlError(KindOf(number, otherwise), std::string(WithoutRowNumber(message)), CauseOf(number)), code(number) {
  const std::string_view text = WithoutRowNumber(message);
  if (text.size() == message.size()) return;
  size_t position = 0;
  std::from_chars(message.data() + text.size() + kAtRow.size(), message.data() + message.size(), position);
  if (position > 0) row = position - 1;
  column = LastQuotedName(text);
}

ErrorKind ServerError::KindOfState(std::string_view state) {
  // Bad data, a violated constraint, or a trigger's SIGNAL.
  if (state.starts_with("22") || state.starts_with("23") || state.starts_with("45")) return ErrorKind::kDirty;
  return state.starts_with("40") ? ErrorKind::kConflict : ErrorKind::kFatal;
}

bool IsDuplicateKey(unsigned code) { return IsAnyOf(code, {ER_DUP_ENTRY, ER_DUP_KEY, ER_DUP_ENTRY_WITH_KEY_NAME}); }

bool IsLoadDataRefusal(unsigned code) {
  return IsAnyOf(
      code, {ER_NOT_ALLOWED_COMMAND, ER_LOAD_INFILE_CAPABILITY_DISABLED, kLocalFilesDisabled, ER_NOT_SUPPORTED_YET});
}

bool IsHarmless(unsigned code) {
  return IsAnyOf(code,
                 {ER_BINLOG_UNSAFE_STATEMENT, ER_WARN_DEPRECATED_SYNTAX, ER_WARN_DEPRECATED_SYNTAX_NO_REPLACEMENT});
}

}  // namespace datax::mysql
