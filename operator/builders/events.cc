#include "operator/builders/events.h"

#include <nlohmann/json.hpp>

#include "operator/model/names.h"

namespace datax::k8s {

Json BuildEvent(const ObjectRef& job, const RecordEvent& event, Time now) {
  return {{"apiVersion", "v1"},
          {"kind", "Event"},
          {"metadata", {{"namespace", job.name_space}, {"generateName", JobLabelValue(job) + "-"}}},
          {"involvedObject",
           {{"apiVersion", kJobApiVersion},
            {"kind", kJobKind},
            {"namespace", job.name_space},
            {"name", job.name},
            {"uid", job.uid}}},
          {"type", event.warning ? "Warning" : "Normal"},
          {"reason", event.reason},
          {"message", event.message},
          {"source", {{"component", "datax-operator"}}},
          {"firstTimestamp", FormatTime(now)},
          {"lastTimestamp", FormatTime(now)},
          {"count", 1}};
}

}  // namespace datax::k8s
