#include "core/cluster/step.h"

#include <nlohmann/json.hpp>

#include "core/cluster/enum_names.h"
#include "core/cluster/format_version.h"

namespace datax {
namespace {

constexpr EnumNames<StepKind, 5> kStepNames{"begin", "open", "close", "finish", "fail"};

}  // namespace

std::string EncodeStep(const Step& step) {
  return DumpVersioned({{"kind", kStepNames[step.kind]},
                        {"stage", step.stage},
                        {"channels", step.channels},
                        {"totals", step.totals},
                        {"reason", step.reason}});
}

Step DecodeStep(std::string_view text) {
  const Json json = ParseVersioned(text, "the step");
  return {kStepNames.Parse(json.at("kind")), json.at("stage"), json.at("channels"), json.at("totals"),
          json.at("reason")};
}

std::string EncodeJobOutline(const JobOutline& outline) {
  return DumpVersioned({{"stages", outline.stages}, {"speed", outline.speed}, {"errorLimit", outline.error_limit}});
}

JobOutline DecodeJobOutline(std::string_view text) {
  const Json json = ParseVersioned(text, "the job's outline");
  return {json.at("stages"), json.at("speed"), json.at("errorLimit")};
}

std::string EncodeSlices(const Slices& slices) { return DumpVersioned(slices); }

Slices DecodeSlices(std::string_view text) { return ParseVersioned(text, "the list of slices"); }

}  // namespace datax
