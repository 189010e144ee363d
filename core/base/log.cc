#include "core/base/log.h"

#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_color_sinks.h>

#include <array>
#include <cstdio>
#include <memory>
#include <mutex>

#include "core/base/error.h"
#include "core/base/secrets.h"
#include "core/base/strings.h"

namespace datax {
namespace {

struct Console {
  Console() { logger.set_pattern("%Y-%m-%d %H:%M:%S.%e %^%l%$ %v"); }

  void EraseStatus() const {
    if (!status.empty()) std::fputs("\r\033[K", stderr);
  }
  void DrawStatus() const { std::fputs(status.c_str(), stderr); }

  std::mutex mutex;
  spdlog::logger logger{"datax", std::make_shared<spdlog::sinks::stderr_color_sink_st>()};
  std::string status;
};

Console& TheConsole() {
  static Console console;
  return console;
}

}  // namespace

void SetLogLevel(std::string_view name) {
  const auto level = spdlog::level::from_str(ToLower(name));
  if (level == spdlog::level::off) throw Fatal("unknown log level \"{}\"; use debug, info, warn or error", name);
  TheConsole().logger.set_level(level);
}

void Log(LogLevel level, std::string_view message) {
  static constexpr std::array kLevels{spdlog::level::debug, spdlog::level::info, spdlog::level::warn,
                                      spdlog::level::err};
  Console& console = TheConsole();
  const auto severity = kLevels[static_cast<size_t>(level)];
  if (!console.logger.should_log(severity)) return;
  const std::string text = Redact(message);
  const std::lock_guard lock(console.mutex);
  console.EraseStatus();
  console.logger.log(severity, text);
  console.DrawStatus();
}

void SetStatusLine(std::string line) {
  Console& console = TheConsole();
  const std::lock_guard lock(console.mutex);
  console.EraseStatus();
  console.status = std::move(line);
  console.DrawStatus();
}

}  // namespace datax
