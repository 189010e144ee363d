#include "core/data/cast.h"

#include <gmock/gmock.h>

#include <random>

#include "core/base/secrets.h"
#include "core/data/time_zone.h"
#include "core/data/value_text.h"

namespace datax {
namespace {

using testing::HasSubstr;

class LastReason : public DirtySink {
 public:
  void Report(const DirtyRow& row) override { text = "dirty: " + row.reason; }
  std::string text;
};

// Takes a text through each of the `fields`, and returns the result as text or the reason why its row is dirty.
std::string Cast(std::string_view text, const Schema& fields, const ColumnFormats& formats = {}) {
  Batch batch;
  batch.Reset({Field()}, "row");
  const size_t row = batch.BeginRow();
  batch.column(0).Set(row, batch.Store(text));
  batch.EndRow(1);
  LastReason dirty;
  for (const Field& field : fields) CastColumn(batch, 0, field, formats, dirty);
  if (batch.rows() == 0) return dirty.text;
  return batch.column(0).IsNull(0) ? "NULL" : ValueText(batch, batch.column(0), 0);
}

struct Case {
  std::string text;
  Field field;
  std::string expected;
};

TEST(Cast, KeepsValuesThatFit) {
  for (const auto& [text, field, expected] : std::vector<Case>{
           {" +12 ", {.type = Type::kInt64}, "12"},
           {"1.20e1", {.type = Type::kInt64}, "12"},
           {"-9223372036854775808", {.type = Type::kInt64}, "-9223372036854775808"},
           {"18446744073709551615", {.type = Type::kUint64}, "18446744073709551615"},
           {" ", {.type = Type::kInt64}, "NULL"},
           {" ", {.type = Type::kText, .max_length = 1}, " "},
           {"東京", {.type = Type::kText, .max_length = 2}, "東京"},
           {"0.1", {.type = Type::kFloat32}, "0.1"},
           {"001.500", {.type = Type::kDecimal, .integer_digits = 1, .scale = 1}, "001.500"},
           {"Yes", {.type = Type::kBool}, "true"},
           {"2020/2/29", {.type = Type::kDate}, "2020-02-29"},
           {"2020-02-29 00:00:00", {.type = Type::kDate}, "2020-02-29"},
           {"0044-03-15 BC", {.type = Type::kDate}, "0044-03-15 BC"},
           {"2020-01-02T03:04:05.000006", {.type = Type::kTimestamp}, "2020-01-02 03:04:05.000006"},
           {"2020-01-01T08:00:00+08:00", {.type = Type::kInstant}, "2020-01-01 00:00:00+00"},
           {"-838:59:59", {.type = Type::kTime}, "-838:59:59"},
       }) {
    EXPECT_EQ(Cast(text, {field}), expected) << text;
  }
}

TEST(Cast, SaysWhyAValueDoesNotFit) {
  for (const auto& [text, field, expected] : std::vector<Case>{
           {"1.9", {.type = Type::kInt64}, "would lose digits"},
           {"9223372036854775808", {.type = Type::kInt64}, "out of range"},
           {"-1", {.type = Type::kUint64}, "out of range"},
           {"1e99999999999", {.type = Type::kInt64}, "dirty"},
           {"1,000", {.type = Type::kDecimal}, "not a valid"},
           {"100", {.type = Type::kDecimal, .integer_digits = 2}, "out of range"},
           {"1e39", {.type = Type::kFloat32}, "out of range"},
           {"9007199254740993", {.type = Type::kFloat64}, "would lose digits"},
           {"NaN", {.type = Type::kFloat64, .allows_nan_and_infinity = false}, "out of range"},
           {"abc", {.type = Type::kText, .max_length = 2}, "too long"},
           {"2021-02-31", {.type = Type::kDate}, "not a valid"},
           {"2020-01-01 12:00", {.type = Type::kDate}, "would lose a part"},
           {"2020-01-01 00:00:00.0000001", {.type = Type::kTimestamp}, "would lose digits"},
       }) {
    EXPECT_THAT(Cast(text, {field}), HasSubstr(expected)) << text;
  }
}

TEST(Cast, RelatesWallClocksAndInstantsByTheDatabasesZoneUnlessTheJobHasOne) {
  const Field wall{.type = Type::kTimestamp};
  const Field in_berlin{.type = Type::kInstant, .instant = {TimeZone::Find("Europe/Berlin")}};
  EXPECT_EQ(Cast("2021-07-01 12:00", {wall, in_berlin}), "2021-07-01 12:00:00+02");
  EXPECT_EQ(Cast("2021-07-01 12:00Z", {in_berlin, wall}), "2021-07-01 14:00:00");
  EXPECT_EQ(Cast("2021-07-01 12:00Z", {in_berlin, wall}, {.zone = TimeZone::Find("GMT+8")}), "2021-07-01 20:00:00");
  EXPECT_THAT(Cast("2021-03-28 02:30", {wall, in_berlin}), HasSubstr("clocks skipped"));
}

TEST(Cast, UsesTheJobsDatePatterns) {
  const ColumnFormats formats{.datetime = DatePattern("dd MMM yyyy hh:mm a"), .extra = {DatePattern("d.M.yyyy")}};
  const Field wall{.type = Type::kTimestamp};
  EXPECT_EQ(Cast("05 Mar 2020 12:30 AM", {wall}, formats), "2020-03-05 00:30:00");
  EXPECT_EQ(Cast("5.3.2020", {wall, Field()}, formats), "05 Mar 2020 12:00 AM");
}

TEST(Temporal, EveryTimestampReadsBackFromItsText) {
  std::mt19937_64 random(1);
  std::uniform_int_distribution<int64_t> any(-2'451'545 * kMicrosPerDay, 100'000'000 * kMicrosPerDay);
  for (int i = 0; i < 20'000; ++i) {
    const int64_t micros = any(random) >> (i % 40);
    std::array<char, 128> buffer{};
    const std::string_view text(buffer.data(), FormatTimestamp(micros, std::nullopt, buffer.data()));
    const auto parsed = ParseTemporal(text);
    ASSERT_TRUE(parsed && parsed->value == micros) << text;
  }
}

TEST(Secrets, AreMaskedInUrlsAndWhereTheyAreQuotedBack) {
  EXPECT_EQ(MaskUrlPasswords("jdbc:x://me:p@ss@host/db?a=1&Password=x;y&b=2"),
            "jdbc:x://me:***@host/db?a=1&Password=***&b=2");
  RegisterSecret("tiger");
  EXPECT_EQ(Redact("'tiger' is not among the tigers"), "'***' is not among the tigers");
}

}  // namespace
}  // namespace datax
