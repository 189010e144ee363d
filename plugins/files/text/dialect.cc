#include "plugins/files/text/dialect.h"

#include <nlohmann/json.hpp>

#include "core/base/strings.h"

namespace datax {
namespace {

char CharacterOr(const Settings& setting, char fallback) {
  const std::string text = setting.TextOr({&fallback, 1});
  if (text.size() != 1) throw setting.Invalid("must be one ASCII character, not " + Excerpt(text));
  return text.front();
}

}  // namespace

Dialect Dialect::Parse(const Settings& parameters, const Settings& csv_config, std::string_view line_end) {
  const Settings delimiter = csv_config["delimiter"] ? csv_config["delimiter"] : parameters["fieldDelimiter"];
  Dialect dialect{.delimiter = delimiter.TextOr(","),
                  .line_end = csv_config["recordDelimiter"].TextOr(line_end),
                  .quote = CharacterOr(csv_config["textQualifier"], '"'),
                  .backslash_escapes = csv_config["escapeMode"].IntegerOr(1, 1, 2) == 2,
                  .comment = CharacterOr(csv_config["comment"], '#')};
  if (!csv_config["useTextQualifier"].BoolOr(true)) dialect.quote.reset();
  if (parameters["nullFormat"]) dialect.null_text = parameters["nullFormat"].Text();
  if (dialect.line_end.empty()) throw parameters.Invalid("has an empty line delimiter");

  std::string marks{dialect.LineFeed(), dialect.CarriageReturn()};
  // DataX's way to ask for whole lines.
  if (dialect.delimiter == "\n") dialect.delimiter.clear();
  if (dialect.backslash_escapes) marks += '\\';
  if (dialect.quote && marks.find(*dialect.quote) != std::string::npos) {
    throw csv_config["textQualifier"].Invalid("must differ from the line delimiter and the escape character");
  }
  if (dialect.quote) marks += *dialect.quote;
  if (dialect.delimiter.find_first_of(marks) != std::string::npos) {
    throw delimiter.Invalid("must not hold the quote, the line delimiter or the escape character");
  }
  return dialect;
}

std::array<char, 5> Dialect::Marks(bool with_delimiter) const {
  const char line_feed = LineFeed();
  return {line_feed, CarriageReturn(), with_delimiter && !delimiter.empty() ? delimiter.front() : line_feed,
          quote.value_or(line_feed), backslash_escapes ? '\\' : line_feed};
}

Settings CsvConfig(const Settings& config) {
  if (config.IsBlank() || !config.json().is_string()) return config;
  const auto parsed = std::make_shared<const Json>(Json::parse(config.Text(), nullptr, false));
  if (!parsed->is_object()) throw config.Invalid("must be an object with keys");
  return {parsed, config.path()};
}

}  // namespace datax
