#pragma once

#include <fmt/core.h>

#include <stdexcept>
#include <string>
#include <utility>

namespace datax {

// Decided where the error arises.
enum class ErrorKind {
  kDirty,      // one row's data is at fault
  kTransient,  // the task may succeed if it runs again
  kConflict,   // the task lost a lock conflict, and may succeed if it runs alone
  kFatal,
  kCancelled,  // a stop was requested; not a cause of its own
};

class Error : public std::runtime_error {
 public:
  Error(ErrorKind kind, const std::string& message) : std::runtime_error(message), kind_(kind) {}

  ErrorKind kind() const { return kind_; }
  // Whether trying again could help.
  bool MayPass() const { return kind_ == ErrorKind::kTransient || kind_ == ErrorKind::kConflict; }
  // The same error with "context: " in front.
  Error Within(std::string_view context) const { return {kind_, fmt::format("{}: {}", context, what())}; }

 private:
  ErrorKind kind_;
};

template <typename... Args>
Error Fatal(fmt::format_string<Args...> format, Args&&... args) {
  return {ErrorKind::kFatal, fmt::format(format, std::forward<Args>(args)...)};
}

template <typename... Args>
Error Transient(fmt::format_string<Args...> format, Args&&... args) {
  return {ErrorKind::kTransient, fmt::format(format, std::forward<Args>(args)...)};
}

inline Error Cancelled() { return {ErrorKind::kCancelled, "cancelled"}; }

// A fatal error that reads "<action> <object>: <errno's text>". Call it right after the failed system call.
Error SystemError(std::string_view action, std::string_view object);

// The exception being handled; any that is not an Error counts as fatal.
Error CurrentError();

// Runs `step`, and names `context` in whatever it throws.
template <typename Step>
decltype(auto) WithContext(std::string_view context, Step&& step) {
  try {
    return std::forward<Step>(step)();
  } catch (const std::exception&) {
    throw CurrentError().Within(context);
  }
}

}  // namespace datax
