#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/json.h"

namespace datax {

struct JobParam {
  std::string name;
  std::string value;
  // Unless empty, the environment variable that holds the value instead.
  std::string variable;
  bool secret = false;
};

// What every pod of a job is given. Nothing in it comes from a Secret.
struct JobBundle {
  std::string run_id;
  // SHA-256 of the job's token, in hexadecimal: enough to check the token, and of no use to who reads it.
  std::string token_digest;
  // Has the keys `job`, `core` and `common`, with ${...} unresolved.
  std::shared_ptr<const Json> document;
  std::vector<JobParam> params;
  // Unless empty, the job is in this key of a user's ConfigMap, which is mounted in kJobSourceFolder.
  std::string job_file;
  // As in RunContext.
  bool restart = false;
};

std::string EncodeJobBundle(const JobBundle& bundle);
JobBundle DecodeJobBundle(std::string_view text);

}  // namespace datax
