#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "plugins/sql/driver.h"

namespace datax::sql {

// A connection that is made when it is first needed, and interrupted when its owner is stopped.
class Session {
 public:
  // `setup` runs on each new connection. `endpoint` must outlive this object.
  Session(const Endpoint& endpoint, std::vector<std::string> setup, std::stop_token stop);

  const Endpoint& endpoint() const { return endpoint_; }
  // Another like this one, not yet connected.
  Session Sibling() const { return {endpoint_, setup_, stop_}; }
  bool IsOpen() const { return connection_ != nullptr && !connection_->IsBroken(); }
  // Connects again if the connection has broken, so never call it in the middle of a transaction.
  Connection& Open();
  void StopOn(std::stop_token stop);
  void Close();

 private:
  const Endpoint& endpoint_;
  std::vector<std::string> setup_;
  std::stop_token stop_;
  std::unique_ptr<Connection> connection_;
  std::optional<std::stop_callback<std::function<void()>>> on_stop_;
};

// Rolls back unless it is committed.
class Transaction {
 public:
  Transaction(Connection& connection, Connection::Purpose purpose);
  Transaction(const Transaction&) = delete;
  Transaction& operator=(const Transaction&) = delete;
  ~Transaction();

  void Commit();

 private:
  Connection& connection_;
  bool open_ = true;
};

}  // namespace datax::sql
