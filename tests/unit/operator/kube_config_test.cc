#include "operator/kube/kube_config.h"

#include <gtest/gtest.h>

#include <filesystem>

#include "core/base/error.h"
#include "core/base/file.h"
#include "core/base/strings.h"

namespace datax::k8s {
namespace {

class KubeConfigTest : public testing::Test {
 protected:
  void SetUp() override { std::filesystem::create_directory(folder); }
  void TearDown() override { std::filesystem::remove_all(folder); }

  KubeConfig LoadWithUser(const std::string& user) const {
    ReplaceFile(folder / "config", R"(
current-context: second
contexts:
  - {name: first, context: {cluster: other, user: other}}
  - {name: second, context: {cluster: shop.example, user: me}}
clusters: [{name: shop.example, cluster: {server: "https://shop.example", certificate-authority-data: Q0E=}}]
users: [{name: me, user: )" + user + "}]");
    return LoadKubeConfig(folder / "config");
  }

  const std::filesystem::path folder = testing::TempDir() + "kubeconfig-" + RandomHex(8);
};

TEST_F(KubeConfigTest, ReadsTheCurrentContextWithDataInPlaceOrInFiles) {
  ReplaceFile(folder / "me.crt", "CERTIFICATE");
  const KubeConfig config = LoadWithUser("{client-certificate: me.crt, client-key-data: S0VZUw==}");
  EXPECT_EQ(config.server, "https://shop.example");
  EXPECT_EQ(config.tls.authority, "CA");
  EXPECT_EQ(config.tls.certificate, "CERTIFICATE");
  EXPECT_EQ(config.tls.key, "KEYS");
}

TEST_F(KubeConfigTest, FollowsATokenFile) {
  const KubeConfig config = LoadWithUser("{tokenFile: token}");
  for (const std::string token : {"old", "new"}) {
    ReplaceFile(folder / "token", token + "\n");
    EXPECT_EQ(config.CurrentToken(), token);
  }
}

TEST_F(KubeConfigTest, RefusesWhatItCannotUse) {
  for (const char* user : {"{exec: {command: login}}", "{client-key: missing.key}", "{client-key-data: '!'}"}) {
    EXPECT_THROW(LoadWithUser(user), Error) << user;
  }
}

}  // namespace
}  // namespace datax::k8s
