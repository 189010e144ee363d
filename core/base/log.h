#pragma once

#include <fmt/core.h>

#include <string>
#include <string_view>
#include <utility>

namespace datax {

enum class LogLevel { kDebug, kInfo, kWarning, kError };

// Accepts trace, debug, info, warn, warning and error, in any case.
void SetLogLevel(std::string_view name);

// The environment variable that gives the format until SetLogFormat is called.
inline constexpr const char* kLogFormatVariable = "DATAX_LOG_FORMAT";

// Accepts text and json. In JSON each line is an object with time, level and message, and there is no status line.
void SetLogFormat(std::string_view name);

// Writes a line to standard error, with secrets redacted. Thread-safe.
void Log(LogLevel level, std::string_view message);

// Keeps `line` below the log on a terminal, until it is replaced. An empty line removes it.
void SetStatusLine(std::string line);

template <typename... Args>
void LogDebug(fmt::format_string<Args...> format, Args&&... args) {
  Log(LogLevel::kDebug, fmt::format(format, std::forward<Args>(args)...));
}

template <typename... Args>
void LogInfo(fmt::format_string<Args...> format, Args&&... args) {
  Log(LogLevel::kInfo, fmt::format(format, std::forward<Args>(args)...));
}

template <typename... Args>
void LogWarning(fmt::format_string<Args...> format, Args&&... args) {
  Log(LogLevel::kWarning, fmt::format(format, std::forward<Args>(args)...));
}

template <typename... Args>
void LogError(fmt::format_string<Args...> format, Args&&... args) {
  Log(LogLevel::kError, fmt::format(format, std::forward<Args>(args)...));
}

}  // namespace datax
