#include "plugins/sql/write_mode.h"

#include "core/base/strings.h"
#include "plugins/sql/sql_text.h"

namespace datax::sql {

WriteMode WriteMode::Parse(const Settings& setting) {
  if (setting.IsBlank()) return {};
  const std::string text(Trim(setting.Text()));
  const size_t open = text.find('(');
  std::vector<std::string> words = Words(text.substr(0, open));
  // MySQL's hints on scheduling, which DataX passes on, do not change the result.
  std::erase_if(words, [](const std::string& word) { return word.ends_with("_priority") || word == "delayed"; });
  const std::string verb = Join(words, " ");
  if (open == std::string::npos) {
    if (verb == "insert") return {};
    if (verb == "insert ignore") return {Kind::kIgnore};
    if (verb == "replace") return {Kind::kReplace};
    // DataX ignores what follows the word.
    if (verb == "update" || verb.starts_with("update ")) return {Kind::kUpdate};
  } else if (verb == "update" && text.ends_with(')')) {
    return {Kind::kUpdate, SplitList(text.substr(open + 1, text.size() - open - 2))};
  }
  throw setting.Invalid("must be insert, insert ignore, replace, update or update(key, ...); not " + Excerpt(text));
}

}  // namespace datax::sql
