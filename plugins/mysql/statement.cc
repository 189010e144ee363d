#include "plugins/mysql/statement.h"

#include <errmsg.h>

namespace datax::mysql {

Statement::Statement(Link& link, std::string_view sql) : link_(link), handle_(nullptr, mysql_stmt_close) {
  link_.BeginCall();
  handle_.reset(mysql_stmt_init(link.handle()));
  if (!handle_) throw std::bad_alloc();
  if (mysql_stmt_prepare(handle_.get(), sql.data(), sql.size()) != 0) Fail();
  link_.EndCall();
}

Statement::~Statement() {
  if (!streaming_) return;
  // The library would read the rest of the table first.
  link_.Interrupt();
  EndResult();
}

void Statement::Fail() {
  link_.Fail(mysql_stmt_errno(handle_.get()), mysql_stmt_sqlstate(handle_.get()), mysql_stmt_error(handle_.get()));
}

void Statement::Execute() {
  if (mysql_stmt_param_count(handle_.get()) > 0) throw Fatal("the query has a ? that stands for no value");
  link_.BeginCall();
  if (mysql_stmt_execute(handle_.get()) != 0) Fail();
  streaming_ = !fields().empty();
  if (streaming_) return;
  link_.EndCall();
  throw Fatal("the statement gives no columns");
}

std::string_view Statement::NextRow() {
  const std::string_view row = NextPacket();
  if (row.empty()) SkipOtherResults();
  return row;
}

// mysql_stmt_fetch would take each row apart once more than needed, so the packets are read here, and the library is
// told when they end.
std::string_view Statement::NextPacket() {
  constexpr unsigned char kEnd = 0xFE;
  constexpr size_t kEndSize = 5;
  MYSQL* const mysql = link_.handle();
  const unsigned long size = mysql_net_read_packet(mysql);
  if (size == packet_error) [[unlikely]] {
    EndResult();
    link_.Fail();
  }
  const unsigned char* const bytes = mysql->net.read_pos;
  if (bytes[0] == 0) [[likely]] {
    return {reinterpret_cast<const char*>(bytes), size};
  }
  EndResult();
  if (bytes[0] != kEnd || size != kEndSize) link_.Fail(CR_MALFORMED_PACKET, "", "the server sent a malformed row");
  mysql->server_status = bytes[3] | static_cast<unsigned>(bytes[4]) << 8;
  return {};
}

void Statement::EndResult() {
  streaming_ = false;
  link_.handle()->status = MYSQL_STATUS_READY;
  handle_->state = MYSQL_STMT_FETCH_DONE;
}

// As in JDBC, only a procedure's first result is read. It may still fail after that.
void Statement::SkipOtherResults() {
  while (mysql_stmt_more_results(handle_.get()) != 0) {
    if (mysql_stmt_next_result(handle_.get()) != 0) Fail();
    streaming_ = !fields().empty();
    while (streaming_) NextPacket();
  }
  link_.EndCall();
}

}  // namespace datax::mysql
