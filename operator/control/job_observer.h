#pragma once

#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "operator/http/http_client.h"
#include "operator/reconcile/actions.h"
#include "operator/reconcile/observations.h"

namespace datax::k8s {

// Talks to one job's pods and keeps the job's Observations. No call waits for a pod, so a slow one holds no worker.
// Thread-safe; must be owned by a shared_ptr.
class JobObserver : public std::enable_shared_from_this<JobObserver> {
 public:
  // `wake` is called, on any thread, when there is something new to see.
  JobObserver(std::string token, std::function<void()> wake) : token_(std::move(token)), wake_(std::move(wake)) {}

  const std::string& token() const { return token_; }
  Observations Snapshot() const;

  // These two do nothing while the same request is under way.
  void Start(const AskCoordinator& ask);
  void Start(const ScrapeRunners& scrape);

  void NoteStoredPlan(StoredPlan plan);
  // Does not wake, so that what was refused is not tried again at once.
  void NoteRefusal(std::optional<Refusal> refusal);

 private:
  using ClientsByIp = std::map<std::string, std::shared_ptr<HttpClient>>;

  void OnAnswer(const Step& step, HttpResponse response);
  void OnScraped(const std::string& pod_uid, const std::optional<Counters>& counters);

  const std::string token_;
  const std::function<void()> wake_;
  // Only the job's one worker of the moment uses the clients.
  ClientsByIp coordinator_client_;
  ClientsByIp runner_clients_;

  mutable std::mutex mutex_;
  Observations seen_;
  std::optional<Step> asking_;
  Scrape round_;
  size_t unanswered_scrapes_ = 0;
};

}  // namespace datax::k8s
