#include <cstdlib>

#include "plugins/files/text/survey.h"
#include "tests/unit/files/text_in_memory.h"

namespace datax::test {
namespace {

const std::vector<ReadOptions>& Dialects() {
  static const std::vector<ReadOptions> dialects = [] {
    std::vector<ReadOptions> all;
    for (const char* json : {
             R"({})",
             R"({"nullFormat": "", "skipHeader": true})",
             R"({"fieldDelimiter": "||", "nullFormat": "\\N", "skipLines": 1})",
             R"({"fieldDelimiter": "\t", "trimWhitespace": true, "csvReaderConfig": {"useComments": true}})",
             R"({"fieldDelimiter": " ", "csvReaderConfig": {"escapeMode": 2, "skipEmptyRecords": false}})",
             R"({"csvReaderConfig": {"escapeMode": 2, "useTextQualifier": false}})",
             R"({"csvReaderConfig": {"recordDelimiter": "~", "textQualifier": "'"}})",
             R"({"column": [{"index": 0, "type": "long"}, {"value": "x"}, {"index": 1, "type": "double"}]})",
         }) {
      all.emplace_back(Settings::Parse(json));
    }
    return all;
  }();
  return dialects;
}

std::optional<Content> TryToRead(std::string_view text, const ReadOptions& options, int ranges, size_t batch_rows) {
  try {
    const auto open = [&](const PartVisitor& visit) { visit("memory", std::make_unique<MemoryInput>(text)); };
    return ReadText(text, options, SurveyText(open, options).width, ranges, batch_rows);
  } catch (const Error&) {
    return std::nullopt;
  }
}

// However a file is cut into ranges and batches it reads the same, and its rows survive being written and read again.
bool HoldsFor(std::string_view text, const ReadOptions& options, int ranges) {
  static const Settings kCsv = Settings::Parse(R"({"fileFormat": "csv", "nullFormat": ""})");
  const auto whole = TryToRead(text, options, 1, 8192);
  if (whole != TryToRead(text, options, ranges, 1)) return false;
  if (!whole || whole->rows.empty()) return true;
  const size_t width = whole->rows.front().size();
  Batch batch = BatchOf(whole->rows, width);
  Collector dirty;
  return ReadText(WriteText(batch, WriteOptions(kCsv), dirty), ReadOptions(kCsv), width).rows == whole->rows;
}

}  // namespace
}  // namespace datax::test

// The first byte chooses the dialect and the number of ranges.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  if (size == 0) return 0;
  const auto& dialects = datax::test::Dialects();
  const std::string_view text(reinterpret_cast<const char*>(data) + 1, size - 1);
  if (!datax::test::HoldsFor(text, dialects[data[0] % dialects.size()], 2 + data[0] / 32)) std::abort();
  return 0;
}
