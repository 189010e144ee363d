#include "core/cluster/pod_report.h"

#include <nlohmann/json.hpp>

#include "core/base/secrets.h"
#include "core/cluster/enum_names.h"
#include "core/cluster/format_version.h"

namespace datax {
namespace {

// The kubelet keeps 4,096 bytes of a message, but shares 12 KB among a pod's containers. This leaves room for six.
constexpr size_t kMaxReportBytes = 2048;

constexpr EnumNames<ErrorKind, 5> kErrorKindNames{"dirty", "transient", "conflict", "fatal", "cancelled"};

}  // namespace

std::string EncodePodReport(const PodReport& report) {
  Json json = {{"outcome", report.error ? "failed" : "succeeded"}, {"counters", report.counters}};
  if (!report.error) return DumpVersioned(json);

  const std::string message = Redact(report.error->what());
  json["errorKind"] = kErrorKindNames[report.error->kind()];
  // Escapes lengthen the message, so only the encoded text shows whether it fits.
  for (size_t kept = kMaxReportBytes;; kept -= kept / 8) {
    json["error"] = kept < message.size() ? message.substr(0, kept) + "..." : message;
    if (std::string text = DumpVersioned(json); text.size() <= kMaxReportBytes) return text;
  }
}

std::optional<PodReport> DecodePodReport(std::string_view text) {
  try {
    const Json json = ParseVersioned(text, "the report");
    PodReport report{.counters = json.at("counters")};
    if (json.at("outcome") != "succeeded") {
      report.error.emplace(kErrorKindNames.Parse(json.at("errorKind")), json.at("error"));
    }
    return report;
  } catch (const std::exception&) {
    return std::nullopt;
  }
}

}  // namespace datax
