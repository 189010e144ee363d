#include "operator/kube/cache.h"

#include <gtest/gtest.h>

#include <nlohmann/json.hpp>

#include "operator/model/pod.h"

namespace datax::k8s {
namespace {

Json PodOf(const std::string& owner_uid, const std::string& uid) {
  const Json owner = {{"kind", "DataXJob"}, {"uid", owner_uid}, {"controller", true}};
  return {{"metadata", {{"namespace", "n"}, {"name", "p"}, {"uid", uid}, {"ownerReferences", Json::array({owner})}}}};
}

class CacheTest : public testing::Test {
 protected:
  std::set<std::string> woken;
  Cache<Pod> cache{ParsePod, [this](const std::string& job) { woken.insert(job); }};
  ObjectSink& feed = cache.AddFeed();
};

TEST_F(CacheTest, TakesWhatANewListingLacksAsDeleted) {
  feed.Put(PodOf("a", "1"));
  feed.Put(PodOf("b", "2"));
  woken.clear();

  feed.BeginListing();
  feed.Put(PodOf("a", "1"));
  EXPECT_EQ(cache.Group("b").size(), 1) << "the listing may yet fail";
  EXPECT_FALSE(cache.synced());
  feed.EndListing();
  EXPECT_TRUE(cache.synced());
  EXPECT_EQ(cache.Group("a").size(), 1);
  EXPECT_TRUE(cache.Group("b").empty());
  EXPECT_TRUE(woken.contains("b"));
}

TEST_F(CacheTest, LeavesTheObjectsOfOtherFeedsAloneAndWaitsForAllToList) {
  ObjectSink& other = cache.AddFeed();
  other.Put(PodOf("a", "1"));
  feed.BeginListing();
  feed.EndListing();
  EXPECT_EQ(cache.All().size(), 1);
  EXPECT_FALSE(cache.synced());
  other.EndListing();
  EXPECT_TRUE(cache.synced());
}

TEST_F(CacheTest, TellsBothOwnersWhenAnObjectChangesHands) {
  feed.Put(PodOf("a", "1"));
  woken.clear();
  feed.Put(PodOf("b", "1"));
  EXPECT_TRUE(cache.Group("a").empty());
  EXPECT_EQ(woken, (std::set<std::string>{"a", "b"}));
}

TEST_F(CacheTest, PassesOverAnObjectThatCannotBeRead) {
  feed.Put(Json::object());
  EXPECT_TRUE(woken.empty());
}

}  // namespace
}  // namespace datax::k8s
