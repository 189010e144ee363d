#include "operator/base/time.h"

#include <fmt/chrono.h>

#include <ctime>

#include "core/base/error.h"
#include "core/base/strings.h"

namespace datax::k8s {

std::string FormatTime(Time time) {
  return fmt::format("{:%Y-%m-%dT%H:%M:%SZ}", fmt::gmtime(Time::clock::to_time_t(time)));
}

std::string FormatMicroTime(Time time) {
  const auto fraction =
      std::chrono::floor<std::chrono::microseconds>(time.time_since_epoch() % std::chrono::seconds(1));
  std::string text = FormatTime(time);
  return text.insert(text.size() - 1, fmt::format(".{:06}", fraction.count()));
}

Time ParseTime(const std::string& text) {
  std::tm fields{};
  if (strptime(text.c_str(), "%Y-%m-%dT%H:%M:%SZ", &fields) == nullptr) throw Fatal("{} is no time", Excerpt(text));
  return Time::clock::from_time_t(timegm(&fields));
}

}  // namespace datax::k8s
