#include <gtest/gtest.h>

#include <random>

#include "core/base/utf8.h"
#include "plugins/files/storage/wildcard.h"
#include "tests/unit/files/text_in_memory.h"

namespace datax::test {
namespace {

constexpr auto kNull = std::nullopt;

ReadOptions Reading(std::string_view json) { return ReadOptions(Settings::Parse(json)); }

std::string Drain(InputStream& in) {
  std::string text;
  std::array<char, 5000> piece{};
  while (const size_t count = in.Read(piece.data(), piece.size())) text.append(piece.data(), count);
  return text;
}

TEST(TextReader, ReadsEachSyntax) {
  struct Case {
    std::string text;
    std::vector<Row> rows;
    std::string options = "{}";
    std::vector<int64_t> dirty_lines;
  };
  const std::vector<Case> cases{
      {"\xEF\xBB\xBF\"a\",b\r\n\r\n  \nc,d\re,", {{"a", "b"}, {"c", "d"}, {"e", ""}}},
      {"\"a,\"\"b\"\"\r\nc\",\"\"", {{"a,\"b\"\r\nc", ""}}},
      {"5\" nail, b \n \"x\" ,\t\"y\"\t\n", {{"5\" nail", " b "}, {"x", "y"}}},
      {" a ,\" b \"\n", {{"a", " b "}}, R"({"trimWhitespace": true})"},
      {"\"a\nb\"x,1\nc,2\nd\ne,3,4\n\xFF,5\nf,6", {{"c", "2"}, {"f", "6"}}, "{}", {1, 4, 5, 6}},
      {"\\N,\"\\N\"\n", {{kNull, "\\N"}}, R"({"nullFormat": "\\N"})"},
      {"a\n\n\"\"\n \n", {{"a"}, {kNull}, {""}, {" "}}, R"({"nullFormat": ""})"},
      {"a\n\nb\n", {{"a"}, {"b"}}},
      {"a\n\nb\n", {{"a"}, {""}, {"b"}}, R"({"csvReaderConfig": "{\"skipEmptyRecords\": false}"})"},
      {"\"title\n\n\"h\n1\",h2\n1,2\n", {{"1", "2"}}, R"({"skipLines": 1, "skipHeader": true})"},
      {"a|b|||\"c\n", {{"a|b", "|\"c"}}, R"({"fieldDelimiter": "||"})"},
      {"一，\"二，\"\n", {{"一", "二，"}}, R"({"fieldDelimiter": "，"})"},
      {"\t\"a\"\t\n", {{"", "a", ""}}, R"({"fieldDelimiter": "\t"})"},
      {"a,b\n", {{"a,b"}}, R"({"fieldDelimiter": "\n"})"},
      {"\"a,\"b\n", {{"\"a", "\"b"}}, R"({"csvReaderConfig": {"useTextQualifier": false}})"},
      {"'a~''',b\n~c,d",
       {{"a~'", "b\n"}, {"c", "d"}},
       R"({"csvReaderConfig": {"textQualifier": "'", "recordDelimiter": "~"}})"},
      {"# \"note\na,#\n", {{"a", "#"}}, R"({"csvReaderConfig": {"useComments": true}})"},
      {"\"\\\"\\\\\\n\\x41\\101\\ud83d\\ude00\",c:\\n\n\"\\u12\",x\n",
       {{"\"\\\nAA😀", "c:\\n"}},
       R"({"csvReaderConfig": {"escapeMode": 2}})",
       {2}},
      {"a\\,b,\\N,\\\\N\n",
       {{"a,b", kNull, "\\N"}},
       R"({"nullFormat": "\\N", "csvReaderConfig": {"escapeMode": 2, "useTextQualifier": false}})"},
  };
  for (const Case& test : cases) {
    for (int ranges = 1; ranges <= std::ssize(test.text); ++ranges) {
      const Content content = ReadText(test.text, Reading(test.options), test.rows.front().size(), ranges);
      ASSERT_EQ(content.rows, test.rows) << test.text << " in " << ranges;
      ASSERT_EQ(content.dirty_lines, test.dirty_lines) << test.text << " in " << ranges;
    }
  }
}

TEST(TextReader, ChoosesAndCastsColumns) {
  const ReadOptions options = Reading(R"({"column": [{"index": 2, "type": "date", "format": "dd.MM.yyyy"},
      {"index": 0, "type": "long"}, {"value": "true", "type": "Boolean"}, {"index": 1, "type": "double"},
      {"index": 0}]})");
  const Content content = ReadText(" 07,1.50,29.02.2020\n, ,\n1.9,1,01.01.2020\n1,1,30.02.2020\n,,", options, 3);
  EXPECT_EQ(content.rows,
            (std::vector<Row>{{"2020-02-29 00:00:00", "7", "true", "1.50", " 07"}, {kNull, kNull, "true", kNull, ""}}));
  EXPECT_EQ(content.dirty_lines, (std::vector<int64_t>{3, 4, 5}));
}

TEST(TextWriter, WritesEachSyntax) {
  struct Case {
    std::string options;
    std::vector<Row> rows;
    std::string text;
    std::vector<int64_t> dirty_rows;
    Type type = Type::kText;
  };
  const std::vector<Case> cases{
      {R"({"fileFormat": "csv", "header": ["a,b", "c"]})",
       {{"null", kNull}, {"", ""}, {"#", " x "}, {"\"", "\r"}},
       "\"a,b\",c\n\"null\",null\n\"\",\n\"#\", x \n\"\"\"\",\"\r\"\n"},
      {R"({"fileFormat": "csv", "nullFormat": "", "lineDelimiter": "\r\n"})", {{kNull, ""}}, ",\"\"\r\n"},
      {R"({"fileFormat": "csv", "csvWriterConfig": {"forceQualifier": true, "escapeMode": 2}})",
       {{"a", "\"\\", kNull}},
       "\"a\",\"\\\"\\\\\",null\n"},
      {R"({"header": ["a,b"]})", {{"\"", kNull}, {"1", ","}, {"\n", "2"}, {"null", "3"}}, "a,b\n\",null\n", {2, 3, 4}},
      {R"({"fieldDelimiter": "||", "nullFormat": ""})", {{"a|b", ""}, {"a|", "b"}}, "a|b||\n", {2}},
      {R"({"lineDelimiter": "~"})", {{"a\nb"}, {"~"}}, "a\nb~", {2}},
      {R"({"encoding": "ISO-8859-1"})", {{"é"}, {"東"}}, "\xE9\n", {2}},
      {"{}", {{"ok"}, {"\xFF"}}, "ok\n", {2}, Type::kBytes},
      {R"({"byteEncoding": "base64"})", {{"\xFF", "fo", "foo", "", kNull}}, "/w==,Zm8=,Zm9v,,null\n", {}, Type::kBytes},
      {R"({"fileFormat": "sql", "table": "t`", "quoteChar": "`", "header": ["a"], "commitSize": 2})",
       {{"\\'"}, {kNull}, {"null"}},
       "INSERT INTO `t``` (`a`) VALUES('\\\\''');\nINSERT INTO `t``` (`a`) VALUES(NULL);\ncommit;\n"
       "INSERT INTO `t``` (`a`) VALUES('null');\ncommit;\n"},
  };
  for (const Case& test : cases) {
    Batch batch = BatchOf(test.rows, test.rows.front().size(), test.type);
    Collector dirty;
    EXPECT_EQ(WriteText(batch, WriteOptions(Settings::Parse(test.options)), dirty), test.text) << test.options;
    EXPECT_EQ(dirty.content.dirty_lines, test.dirty_rows) << test.options;
  }
}

TEST(Csv, AnyBatchSurvivesBeingWrittenCutAndRead) {
  const std::vector<std::string> pieces{"a",
                                        "null",
                                        "\\N",
                                        ",",
                                        "|",
                                        "\t",
                                        " ",
                                        "\"",
                                        "'",
                                        "\\",
                                        "\n",
                                        "\r",
                                        "\r\n",
                                        "~",
                                        "#",
                                        "東",
                                        std::string(kUtf8Bom),
                                        {'\0'},
                                        std::string(70, 'x')};
  const std::vector<std::pair<std::string, std::string>> dialects{
      {R"("nullFormat": "null")", "{}"},
      {R"("nullFormat": "", "lineDelimiter": "\r\n")", "{}"},
      {R"("nullFormat": "\\N", "fieldDelimiter": "||", "lineDelimiter": "\r")", "{}"},
      {R"("nullFormat": "", "fieldDelimiter": " ")", R"({"useComments": true})"},
      {R"("nullFormat": "\\N", "fieldDelimiter": "\t")", R"({"escapeMode": 2})"},
      {R"("nullFormat": "a")", R"({"textQualifier": "'", "recordDelimiter": "~"})"},
  };
  std::mt19937 random(1);
  for (size_t round = 0; round < 600; ++round) {
    const auto& [common, csv] = dialects[round % dialects.size()];
    const Settings settings = Settings::Parse(
        fmt::format(R"({{"fileFormat": "csv", {0}, "csvReaderConfig": {1}, "csvWriterConfig": {1}}})", common, csv));
    const size_t width = 1 + random() % (round % 7 == 0 ? 40 : 3);
    std::vector<Row> rows(random() % (round % 50 == 0 ? 1000 : 30), Row(width));
    for (Row& row : rows) {
      for (auto& value : row) {
        if (random() % 6 == 0) continue;
        value.emplace();
        for (size_t count = random() % 4; count > 0; --count) *value += pieces[random() % pieces.size()];
      }
    }
    Batch batch = BatchOf(rows, width);
    Collector dirty;
    const std::string text = WriteText(batch, WriteOptions(settings), dirty);
    const Content whole = ReadText(text, ReadOptions(settings), width);
    ASSERT_EQ(whole.rows, rows) << "round " << round;
    const int ranges = 2 + static_cast<int>(random() % 20);
    ASSERT_TRUE(ReadText(text, ReadOptions(settings), width, ranges, 1 + random() % 5) == whole) << "round " << round;
  }
}

TEST(Csv, DamagedTextReadsTheSameHoweverItIsCut) {
  const ReadOptions options = Reading(R"({"skipHeader": true})");
  const auto read = [&](const std::string& text, int ranges) -> std::pair<Content, std::string> {
    try {
      return {ReadText(text, options, 2, ranges), ""};
    } catch (const Error& error) {
      return {{}, error.what()};
    }
  };
  std::mt19937 random(2);
  for (int round = 0; round < 3000; ++round) {
    std::string text(random() % 120, ' ');
    for (char& c : text) c = "aa,,\"\" \n\n\r\xFF"[random() % 11];
    ASSERT_TRUE(read(text, 1) == read(text, 2 + round % 9)) << text;
  }
}

TEST(Compression, GivesBackEveryByteOrSaysThatTheDataIsCutShort) {
  std::mt19937 random(3);
  for (const Compression kind : {Compression::kGzip, Compression::kBzip2, Compression::kZstd}) {
    for (const size_t size : {0, 1, 65536, 300'000}) {
      std::string plain(size, 'x');
      for (size_t i = 0; i < size / 2; ++i) plain[i] = static_cast<char>(random());
      std::string packed;
      const auto out = Compress(kind, std::make_unique<MemoryOutput>(packed));
      out->Write(plain);
      out->Finish();
      const auto unpack = [&](const std::string& bytes) {
        return Drain(*Decompress(kind, std::make_unique<MemoryInput>(bytes), "memory"));
      };
      EXPECT_TRUE(unpack(packed + packed) == plain + plain) << size;
      for (const size_t kept : {size_t{0}, packed.size() / 2, packed.size() - 1, packed.size() + 3}) {
        EXPECT_THROW(unpack((packed + packed).substr(0, kept)), Error) << size << " cut at " << kept;
      }
    }
  }
}

TEST(Encoding, DecodesAcrossPiecesAndMarksBadBytes) {
  const auto decode = [](std::string_view name, const std::string& bytes) {
    const Encoding encoding(Settings::Parse(fmt::format("\"{}\"", name)));
    return Drain(*encoding.Decode(std::make_unique<MemoryInput>(bytes), "memory"));
  };
  std::string gbk = "a";
  std::string utf8 = "a";
  for (int i = 0; i < 100'000; ++i) {
    gbk += "\xB1\xB1";
    utf8 += "北";
  }
  EXPECT_TRUE(decode("GBK", gbk) == utf8);
  EXPECT_EQ(decode("GBK", "\xB1\nx\xB1"), "\xFF\nx\xFF");
  EXPECT_EQ(decode("UTF-16LE", std::string("\x00\xD8x\0\n\0", 6)), "\xFFx\n");
  EXPECT_THROW(decode("GBK//IGNORE", ""), Error);
}

TEST(Wildcard, MatchesAsDataXDoes) {
  EXPECT_TRUE(MatchWildcard("/d/*.csv", "/d/2024/a.csv").whole);
  EXPECT_TRUE(MatchWildcard("/d/a?.csv", "/d/a.csv").whole);
  EXPECT_TRUE(MatchWildcard("/d/a?.csv", "/d/a東.csv").whole);
  EXPECT_FALSE(MatchWildcard("/d/a?.csv", "/d/a12.csv").whole);
  EXPECT_FALSE(MatchWildcard("/d/*.csv", "/d/a.csv.bak").whole);
  EXPECT_TRUE(MatchWildcard("/d/a*", "/d/").prefix);
  EXPECT_FALSE(MatchWildcard("/d/a*", "/d/b/").prefix);
}

}  // namespace
}  // namespace datax::test
