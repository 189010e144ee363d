#pragma once

#include <algorithm>
#include <atomic>
#include <functional>
#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "core/base/log.h"
#include "operator/kube/mirror.h"

namespace datax::k8s {

// The objects of one kind, parsed, and grouped by their `cache_group()`. It lags behind the API server.
// Any thread may read it.
template <typename Object>
class Cache {
 public:
  using Pointer = std::shared_ptr<const Object>;

  // `on_change` is told the group of each object that comes, changes or goes.
  Cache(std::function<Object(const Json&)> parse, std::function<void(const std::string&)> on_change)
      : parse_(std::move(parse)), on_change_(std::move(on_change)) {}

  // An inlet for one thread, whose objects no other feed has. Add them all before the cache is in use.
  ObjectSink& AddFeed() { return feeds_.emplace_back(*this); }

  // Whether every feed has ended a listing. Until then, absence means nothing.
  bool synced() const { return std::ranges::all_of(feeds_, &Feed::synced); }

  std::vector<Pointer> Group(const std::string& group) const {
    const std::lock_guard lock(mutex_);
    std::vector<Pointer> found;
    for (auto at = objects_.lower_bound({group, ""}); at != objects_.end() && at->first.first == group; ++at) {
      found.push_back(at->second);
    }
    return found;
  }

  std::vector<Pointer> All() const {
    const std::lock_guard lock(mutex_);
    std::vector<Pointer> all;
    all.reserve(objects_.size());
    for (const auto& [key, object] : objects_) all.push_back(object);
    return all;
  }

 private:
  class Feed : public ObjectSink {
   public:
    explicit Feed(Cache& cache) : cache_(cache) {}

    bool synced() const { return synced_; }

    void BeginListing() override {
      unlisted_.clear();
      for (const auto& [uid, group] : group_of_) unlisted_.insert(uid);
    }

    void EndListing() override {
      for (const std::string& uid : std::exchange(unlisted_, {})) Replace(uid, nullptr);
      synced_ = true;
    }

    void Put(const Json& json) override {
      if (const Pointer object = TryParse(json)) {
        unlisted_.erase(object->ref.uid);
        Replace(object->ref.uid, object);
      }
    }

    void Remove(const Json& json) override {
      if (const Pointer object = TryParse(json)) Replace(object->ref.uid, nullptr);
    }

   private:
    // One object that cannot be read must not hold up the others.
    Pointer TryParse(const Json& json) const {
      try {
        return std::make_shared<const Object>(cache_.parse_(json));
      } catch (const std::exception& error) {
        LogError("ignoring an object: {}", error.what());
        return nullptr;
      }
    }

    void Replace(const std::string& uid, const Pointer& object) {
      std::set<std::string> changed;
      {
        const std::lock_guard lock(cache_.mutex_);
        if (const auto old = group_of_.extract(uid)) {
          cache_.objects_.erase({old.mapped(), uid});
          changed.insert(old.mapped());
        }
        if (object) {
          const std::string& group = group_of_[uid] = object->cache_group();
          cache_.objects_[{group, uid}] = object;
          changed.insert(group);
        }
      }
      for (const std::string& group : changed) cache_.on_change_(group);
    }

    Cache& cache_;
    std::atomic<bool> synced_ = false;
    std::map<std::string, std::string> group_of_;
    std::set<std::string> unlisted_;
  };

  const std::function<Object(const Json&)> parse_;
  const std::function<void(const std::string&)> on_change_;
  std::list<Feed> feeds_;
  mutable std::mutex mutex_;
  // By group and uid.
  std::map<std::pair<std::string, std::string>, Pointer> objects_;
};

}  // namespace datax::k8s
