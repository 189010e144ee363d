#include "operator/model/queued_status.h"

#include <nlohmann/json.hpp>

namespace datax::k8s {

Json MarkQueued(Json status, int64_t generation, int64_t ticket) {
  Json queue = {{"ticket", ticket}};
  if (!status.empty()) queue["previousPhase"] = status.at("phase");
  status.update({{"observedGeneration", generation},
                 {"phase", kQueuedPhase},
                 {"message", "the operator is running as many jobs as it may"},
                 {"queue", queue}});
  return status;
}

Json UnmarkQueued(Json status) {
  if (!status.contains("queue")) return status;
  if (!status["queue"].contains("previousPhase")) return Json::object();
  status.update({{"phase", status["queue"]["previousPhase"]}, {"message", ""}});
  status.erase("queue");
  return status;
}

}  // namespace datax::k8s
