#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstdlib>
#include <nlohmann/json.hpp>

#include "core/job/json_dialect.h"
#include "core/job/source_text.h"
#include "core/job/variables.h"
#include "core/job/yaml.h"

namespace datax {
namespace {

using namespace std::string_literals;
using ::testing::HasSubstr;
using ::testing::Not;

// An input, and its tree as compact JSON or a part of its error.
using Cases = std::vector<std::pair<std::string, std::string>>;
using Reader = std::function<Json(const std::string&)>;

void ExpectTrees(const Reader& read, const Cases& cases) {
  for (const auto& [input, tree] : cases) EXPECT_EQ(read(input).dump(), tree) << input;
}

// No error may quote hunter2, which stands for a password.
void ExpectErrors(const Reader& read, const Cases& cases) {
  for (const auto& [input, part] : cases) {
    try {
      const Json tree = read(input);
      ADD_FAILURE() << input << " gave " << tree;
    } catch (const Error& error) {
      EXPECT_THAT(error.what(), HasSubstr(part)) << input.substr(0, 100);
      EXPECT_THAT(error.what(), Not(HasSubstr("hunter2")));
    }
  }
}

Json ReadJson(const std::string& text) { return ParseJsonDialect(CleanSourceText(text)); }

TEST(JsonDialect, ReadsWhatPeopleType) {
  const Cases cases = {
      {"\xEF\xBB\xBF// a\r\n{/* b\n */\"a\" // c\n: 1 # d\n} // e", R"({"a":1})"},
      {"// a\r{\r\"a\": 1}", R"({"a":1})"},
      {R"({,"a": [1,,2 3,], "b": "x" "c": "y""d": 4,,},)", R"({"a":[1,2,3],"b":"x","c":"y","d":4})"},
      {R"({a: 'it\'s "so"', dfs.name: TRUE, 'c': null})", R"({"a":"it's \"so\"","c":null,"dfs.name":true})"},
      {"[\"a\r\n\tb\", \"http://c/*d*/#e\"]", R"(["a\n\tb","http://c/*d*/#e"])"},
      {R"(["\x01\xe9\u4e2d\ud83d\ude00\/\1"])", R"(["\u0001é中😀/\u0001"])"},
      {R"({"a": 1, "a": 2})", R"({"a":2})"},
      {"{\u00A0\"a\":\u30001\u200B}", R"({"a":1})"},
      {"[0, -5, 0.02, 18446744073709551615]", "[0,-5,0.02,18446744073709551615]"},
      {"[1.10, 007, 1e3, -0, 1e999, 99999999999999999999]",
       R"(["1.10","007","1e3","-0","1e999","99999999999999999999"])"},
  };
  ExpectTrees(ReadJson, cases);
}

TEST(JsonDialect, NamesThePlaceAndCause) {
  const Cases cases = {
      {" \n", "empty"},
      {"{\n \"é\": hunter2}", "line 2, column 7: expected a value; text needs quotes"},
      {R"({"password": "a"hunter2"})", "column 17: expected a comma; a quote inside text"},
      {R"(['where a = ''hunter2'''])", "a quote inside text"},
      {"{\"a\": \"hunter2,\n\"b\": 1}", "line 1, column 7: this text lacks its closing quote"},
      {R"({"a": "hunter2)", "column 7: this text lacks its closing quote"},
      {R"({"a": "\hunter2"})", "column 8: unknown escape"},
      {R"(["\001"])", "octal"},
      {R"(["c:\users"])", "4 hexadecimal digits"},
      {R"(["\ud83d"])", "surrogate"},
      {R"({"a": [1})", "column 9: expected ] before }"},
      {"{\"a\": {\n}", "line 1, column 1: this { is never closed"},
      {R"({"a" 1})", "expected : after the key"},
      {"```json\n{}\n```", "Markdown"},
      {"{}}", "column 3: text follows the end"},
      {"{} /* hunter2", "comment is never closed"},
      {"[${hunter2]", "${ is never closed"},
      {"{“a”: 1}", "column 2: a curly quote"},
      {"{\"a\": \"b”,\n\"c\": 1}", "line 1, column 9: a curly quote"},
      {"{\"a\"：1}", "full-width colon"},
      {"[\"a\"，\"b\"]", "full-width comma"},
      {"[\"\xD6\xD0\xCE\xC4\"]", "column 3: the file is not UTF-8, and looks like GBK"},
      {"[\"caf\xE9\"]", "WINDOWS-1252"},
      {"\xFF\xFE{\0}\0"s, "UTF-16"},
      {"\0{\0}"s, "UTF-16"},
      {"\xFF\xFE\0\0{\0\0\0"s, "UTF-32"},
      {"PK\3\4\0"s, "not a text file"},
      {std::string(100000, '['), "nested deeper than the limit of 64"},
  };
  ExpectErrors(ReadJson, cases);
}

Json Resolved(const std::string& text) {
  Variables variables;
  variables.UseEnvironment();
  variables.SetFromParams(R"(-Dn=5 -Dnn=6 -Dcols='"a","b"' -Dquote=\"\\ -Dagain='${n}' -Dword=hunter2 -Dblank=)");
  variables.Set("keys", "x: 1, y: [2]");
  variables.Set("none", "");
  Json document = ParseJsonDialect(text);
  variables.Resolve(document);
  return document;
}

TEST(Variables, GoInAsValues) {
  setenv("FROM_ENVIRONMENT", "e", 1);
  const Cases cases = {
      {R"(["$n ${n}n $nn", "${quote}", "${again}"])", R"(["5 5n 6","\"\\","${n}"])"},
      {R"(["$gt $ $$ $1 ${ ${} ${a b}"])", R"(["$gt $ $$ $1 ${ ${} ${a b}"])"},
      {R"(["${FROM_ENVIRONMENT} $FROM_ENVIRONMENT"])", R"(["e $FROM_ENVIRONMENT"])"},
      {R"({a: ${n}, b: $n, c: ${n}00, "k${n}": 1})", R"({"a":5,"b":5,"c":500,"k5":1})"},
      {R"([1, ${cols}, ${none}, 2])", R"([1,"a","b",2])"},
      {R"({a: 0, ${keys}})", R"({"a":0,"x":1,"y":[2]})"},
  };
  ExpectTrees(Resolved, cases);
}

TEST(Variables, AreNamedWhenTheyDoNotFit) {
  const Cases cases = {
      {R"(["${a}", "${b} ${a}", $c])", "${a}, ${b}, ${c} have no value"},
      {R"(["/data/${blank}"])", "${blank} has no value"},
      {R"(["${biz.date}"])", "${biz.date} has no value"},
      {R"([${word}])", "${word} stands outside quotes"},
      {R"([${again}])", "${again} stands outside quotes"},
      {R"({a: ${cols}})", "${cols} stands for one value, and has 2"},
  };
  ExpectErrors(Resolved, cases);
}

TEST(Variables, ResolveUnquotedLeavesText) {
  Variables variables;
  variables.Set("n", "5");
  Json document = ParseJsonDialect(R"([${n}, "${n}", $later])");
  variables.ResolveUnquoted(document);
  EXPECT_EQ(document.dump(), R"([5,"${n}","${later}"])");
}

Json Params(const std::string& text) {
  Variables variables;
  variables.UseEnvironment();
  variables.SetFromParams(text);
  return variables.values();
}

TEST(Variables, ParamsSplitAsInAShell) {
  setenv("DAY", "1 May", 1);
  const Cases cases = {
      {R"( -Da='x y'  -Db="it's" -Dc=x\ y=z )", R"({"a":"x y","b":"it's","c":"x y=z"})"},
      {"-Da=1 \\\n -Da=2 -Xmx1g", R"({"a":"2"})"},
      {R"(-Da="\"\n" "-Db=c d")", R"({"a":"\"\\n","b":"c d"})"},
      {R"(-Da=$DAY -Db="${DAY}s" -Dc='$DAY' -Dd=\$DAY -De=pa$sword)",
       R"({"a":"1 May","b":"1 Mays","c":"$DAY","d":"$DAY","e":"pa$sword"})"},
  };
  ExpectTrees(Params, cases);
  ExpectErrors(Params, {{"-Da=my hunter2", "the word after -Da=..."},
                        {"a=hunter2", "-p takes -Dname=value"},
                        {"-Da=hunter2's", "never closed"},
                        {"-Da=${NOT_SET}", "${NOT_SET} is not in the environment"},
                        {"-Da=“hunter2”", "curly quote"},
                        {"–Da=1", "long dash"}});
}

TEST(Yaml, KeepsWhatAScalarSays) {
  const Cases cases = {
      {"[1, 0.5, true, null, '1', 007, 1.10, no, 2024-05-01, !!str 5]",
       R"([1,0.5,true,null,"1","007","1.10","no","2024-05-01","5"])"},
      {"\xEF\xBB\xBF---\r\n1: |\r\n  a\r\n  b\r\n", R"({"1":"a\nb\n"})"},
      {"a: &x {k: 1, l: 2}\nb: {l: 3, <<: *x}", R"({"a":{"k":1,"l":2},"b":{"k":1,"l":3}})"},
      {"a: ${x}\nb: '\\N'", R"({"a":"${x}","b":"\\N"})"},
      {"# nothing", "null"},
  };
  ExpectTrees(ParseYaml, cases);
}

TEST(Yaml, NamesThePlaceAndCause) {
  std::string bomb = "a0: &a0 [x, x]\n";
  for (int i = 1; i < 40; ++i) bomb += fmt::format("a{0}: &a{0} [*a{1}, *a{1}]\n", i, i - 1);
  const Cases cases = {
      {"a: 1\nb: !hunter2", "line 2, column 4: text that starts with ! needs quotes"},
      {"a: &hunter2\nb: 1", "text that starts with & needs quotes"},
      {"a: *hunter2", "starts with * or & needs quotes"},
      {"a: {b: ${x}}", "${name} needs quotes"},
      {"a:\n\tb: 1", "not tabs"},
      {"a:\n\u00A0\u00A0b: 1", "plain spaces"},
      {"{a: 1, where:\u00A0b}", "column 8: a no-break or wide space"},
      {"a: b\u00A0", "no-break or wide space"},
      {"a：b", "full-width colon"},
      {"a: \"hunter2\nb: 1\n", "never closed"},
      {"a: 'hunter2\nb: 1\n", "never closed"},
      {"{a: 1} b: 2", "line"},
      {"a: “hunter2”", "curly quote"},
      {R"(a: "\N")", "use single quotes"},
      {R"(a: "\hunter2")", "unknown escape"},
      {"a: 1\na: 2", "line 2, column 1: this key is given twice"},
      {"a: &x [*x]", "inside what it names"},
      {",", "line 1"},
      {std::string(1000, '['), "nested deeper"},
      {bomb, "too large"},
  };
  ExpectErrors(ParseYaml, cases);
}

TEST(Yaml, ReadsBackWhatItWrites) {
  const Json document =
      Json::parse(R"({"on": ["no", "1", "007", "", " ", "null", "a: b", "#", "\u0001\t\n\\N\"", "中😀",
      "\u0085\u00a0", "${x}", "*", -3, true, null, [], {}], "1": {"name": "y"}})");
  const std::string text = FormatYaml(document);
  EXPECT_EQ(ParseYaml(text), document);
  EXPECT_THAT(text, HasSubstr(R"("on":)"));
  EXPECT_THAT(text, HasSubstr(R"(- "no")"));
}

}  // namespace
}  // namespace datax
