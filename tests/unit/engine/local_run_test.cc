#include "runner/engine/local_run.h"

#include <gmock/gmock.h>

#include <filesystem>
#include <nlohmann/json.hpp>

#include "core/base/file.h"
#include "core/base/strings.h"

namespace datax {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;

class LocalRunTest : public testing::Test {
 public:
  LocalRunTest() {
    fs::create_directories(folder);
    setenv("XDG_STATE_HOME", folder.c_str(), 1);
  }
  ~LocalRunTest() override { fs::remove_all(folder); }

  JobPlugins Load(std::string_view content) const {
    const std::string text = fmt::format(
        R"({{"job": {{"setting": {{"speed": {{"channel": 7}}, "errorLimit": {{"record": 100}}}}, "content": [{}]}}}})",
        content);
    return JobPlugins(ParseJob(Json::parse(ReplaceAll(text, "FOLDER", folder.string()))));
  }

  const fs::path folder = fs::temp_directory_path() / ("datax-test-" + RandomHex(8));
};

TEST_F(LocalRunTest, TakesRowsThroughFilesSqliteAndEveryTransformer) {
  std::string input;
  for (int id = 0; id < 20'000; ++id) input += fmt::format("{},\"名, {}\"\n", id % 1000 == 999 ? 0 : id, id);
  ReplaceFile(folder / "in.csv", input);
  const JobPlugins plugins = Load(R"json(
    {"reader": {"name": "txtfilereader", "parameter": {"path": "FOLDER/in.csv"}},
     "writer": {"name": "sqlitewriter", "parameter": {"column": ["*"],
       "preSql": ["create table t(id integer primary key, v text)"],
       "connection": [{"jdbcUrl": "jdbc:sqlite:FOLDER/db", "table": "t"}]}}},
    {"reader": {"name": "sqlitereader", "parameter": {"column": ["id", "v", "v"], "splitPk": "id",
       "connection": [{"jdbcUrl": "jdbc:sqlite:FOLDER/db", "table": "t"}]}},
     "transformer": [
       {"name": "dx_filter", "parameter": {"columnIndex": 0, "paras": [">=", "15000"]}},
       {"name": "dx_substr", "parameter": {"columnIndex": 1, "paras": ["0", "4"]}},
       {"name": "dx_replace", "parameter": {"columnIndex": 1, "paras": ["1", "2", "-"]}},
       {"name": "dx_pad", "parameter": {"columnIndex": 1, "paras": ["l", "5", "*"]}},
       {"name": "dx_digest", "parameter": {"columnIndex": 2, "paras": ["md5", "toLowerCase"]}},
       {"name": "dx_lua", "parameter": {"code": "record[2] = record[2]:gsub('%x+', string.len); return record"}}],
     "writer": {"name": "txtfilewriter", "parameter": {"path": "FOLDER/out", "fileName": "f", "writeMode": "append"}}}
  )json");
  const JobReport report =
      RunLocally(plugins,
                 {.on_progress = [](const Progress& progress) { EXPECT_LE(progress.stage_fraction, 1); },
                  .progress_interval = std::chrono::milliseconds(2)},
                 {});

  ASSERT_EQ(report.failure, std::nullopt);
  EXPECT_EQ(report.totals.records_dirty, 20);
  EXPECT_EQ(report.totals.records_filtered, 4995);
  EXPECT_EQ(report.totals.records_written, 19'980 + 14'985);
  std::string output;
  for (const auto& file : fs::directory_iterator(folder / "out")) output += ReadFile(file.path(), size_t{1} << 20);
  EXPECT_EQ(std::ranges::count(output, '\n'), 14'985);
  EXPECT_THAT(output, HasSubstr("\n14998,**名-1,32\n"));
}

// Stored ledgers and state files are found by this value.
TEST_F(LocalRunTest, AJobsIdentityIsStableAndIgnoresCredentials) {
  const auto key = [&](std::string_view table, std::string_view login) {
    return Load(fmt::format(
                    R"({{"reader": {{"name": "streamreader", "parameter": {{"sliceRecordCount": 1, "column": []}}}},
        "writer": {{"name": "sqlitewriter", "parameter": {{"username": "{1}", "password": "{1}", "column": ["*"],
          "connection": [{{"jdbcUrl": "jdbc:sqlite:db", "table": "{0}"}}]}}}}}})",
                    table, login))
        .Key();
  };
  EXPECT_EQ(key("t", "a"), "9a8a276ea417d137be09cd6569dab478");
  EXPECT_EQ(key("t", "b"), key("t", "a"));
  EXPECT_NE(key("u", "a"), key("t", "a"));
}

}  // namespace
}  // namespace datax
