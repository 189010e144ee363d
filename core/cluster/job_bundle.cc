#include "core/cluster/job_bundle.h"

#include <nlohmann/json.hpp>

#include "core/cluster/format_version.h"

namespace datax {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(JobParam, name, value, variable, secret)

std::string EncodeJobBundle(const JobBundle& bundle) {
  return DumpVersioned({{"runId", bundle.run_id},
                        {"tokenDigest", bundle.token_digest},
                        {"document", *bundle.document},
                        {"params", bundle.params},
                        {"jobFile", bundle.job_file},
                        {"restart", bundle.restart}});
}

JobBundle DecodeJobBundle(std::string_view text) {
  Json json = ParseVersioned(text, "the stored job");
  return {json.at("runId"),  json.at("tokenDigest"), std::make_shared<const Json>(std::move(json.at("document"))),
          json.at("params"), json.at("jobFile"),     json.at("restart")};
}

}  // namespace datax
