#pragma once

#include <string>

#include "core/base/file.h"

namespace datax::sqlite {

// Shows other processes that a job is writing to a SQLite file, until this object or its process ends.
//
// It locks one byte of the file's folder. A lock file would be left behind, and closing a descriptor of the database
// itself would release every lock that SQLite holds on it in this process.
class RunLock {
 public:
  // `database` is a canonical path, and need not exist.
  explicit RunLock(const std::string& database);

  // Returns false if another RunLock has it.
  bool TryTake(const std::string& job);
  // Whether any job has its lock on `database`.
  static bool AnyIsTaken(const std::string& database);

 private:
  // Runs one fcntl command, and returns the type of lock that it answers with.
  int Control(int command, short type, int64_t start, int64_t length) const;

  File folder_;
  // Of the range that stands for this database.
  int64_t first_byte_;
};

}  // namespace datax::sqlite
