// Reads variables from DataX's -p text and from files. Messages never quote a value, which may be a password.
#include <algorithm>
#include <cstdlib>
#include <utility>

#include "core/base/file.h"
#include "core/base/strings.h"
#include "core/job/source_text.h"
#include "core/job/variables.h"

namespace datax {
namespace {

constexpr size_t kMaxVariableFileBytes = size_t{1} << 20;

// DataX hands -p to a shell, so '-Dday=$DAY' has always meant the environment's DAY. Returns the bytes taken from
// `text`.
size_t AppendFromEnvironment(std::string_view text, std::string& word) {
  const auto uses = FindVariables(text.substr(0, text.find('$', 1)));
  const char* value = uses.empty() ? nullptr : std::getenv(uses.front().name.c_str());
  if (value == nullptr && !uses.empty() && uses.front().braced) {
    throw Fatal("-p: ${{{}}} is not in the environment; put it in single quotes to keep it as text", uses.front().name);
  }
  word += value != nullptr ? value : "$";
  return value != nullptr ? uses.front().end : 1;
}

// Splits as a shell does, and runs no commands.
std::vector<std::string> SplitWords(std::string_view text) {
  std::vector<std::string> words;
  bool in_word = false;
  char quote = 0;
  for (size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    if (quote == 0 && (IsSpace(c) || text.substr(at).starts_with("\\\n"))) {
      in_word = false;
      continue;
    }
    if (!std::exchange(in_word, true)) words.emplace_back();
    const std::string_view next = text.substr(at + 1, 1);
    if (c == '\\' && !next.empty() && (quote == 0 || (quote == '"' && Contains("\"\\$`", next)))) {
      words.back() += text[++at];
    } else if (c == '$' && quote != '\'') {
      at += AppendFromEnvironment(text.substr(at), words.back()) - 1;
    } else if (c == quote) {
      quote = 0;
    } else if (quote == 0 && (c == '"' || c == '\'')) {
      quote = c;
    } else {
      words.back() += c;
    }
  }
  if (quote != 0) throw Fatal("-p: a {0} is never closed; write \\{0} for one that is part of a value", quote);
  return words;
}

bool IsName(std::string_view name) {
  const auto uses = FindVariables("${" + std::string(name) + "}");
  return !uses.empty() && uses.front().name == name;
}

std::string_view TrimWide(std::string_view text) {
  text.remove_prefix(LeadingSpace(text));
  for (size_t at = 0; at < text.size();) {
    const size_t space = LeadingSpace(text.substr(at));
    if (at + space == text.size()) return text.substr(0, at);
    at += std::max<size_t>(space, 1);
  }
  return text;
}

std::pair<std::string, std::string> ParseAssignment(std::string_view line) {
  if (line.starts_with("export ")) line.remove_prefix(std::string_view("export ").size());
  const size_t equals = line.find('=');
  const std::string name(TrimWide(line.substr(0, equals)));
  if (equals == std::string_view::npos || !IsName(name)) {
    throw Fatal("{}", Contains(line, "＝") ? ExplainLookAlike("＝") : "expected name=value");
  }
  std::string_view value = TrimWide(line.substr(equals + 1));
  if (value.size() >= 2 && value.front() == value.back() && Contains("\"'", value.substr(0, 1))) {
    value = value.substr(1, value.size() - 2);
    // "a","b" is a JSON fragment and keeps its quotes.
    const std::string_view whole(value.begin() - 1, value.end() + 1);
    return {name, std::string(Contains(value, whole.substr(0, 1)) ? whole : value)};
  }
  if (value.starts_with("“") || value.starts_with("‘")) throw Fatal("{}", ExplainLookAlike(value));
  if (Contains(value, " #") || Contains(value, "\t#")) {
    throw Fatal("a # after the value of {} is ambiguous; give a comment its own line, or put the value in quotes",
                name);
  }
  return {name, std::string(value)};
}

}  // namespace

void Variables::SetFromParams(std::string_view params, bool among_jvm_options) {
  std::string previous;
  for (const std::string& word : SplitWords(params)) {
    const size_t equals = word.find('=');
    if (word.starts_with("-D") && equals != std::string::npos && equals > 2) {
      previous = word.substr(2, equals - 2);
      if (const std::string value = word.substr(equals + 1); value.starts_with("“") || value.starts_with("‘")) {
        throw Fatal("-p: {}", ExplainLookAlike(value));
      }
      if (Trim(word.substr(equals + 1)).empty()) {
        values_.erase(previous);
      } else {
        Set(previous, word.substr(equals + 1));
      }
    } else if (!among_jvm_options && !word.starts_with("-X")) {
      if (const std::string cause = ExplainLookAlike(word); !cause.empty()) throw Fatal("-p: {}", cause);
      if (previous.empty()) throw Fatal("-p takes -Dname=value, as in -p \"-Dday=2024-05-01 -Dtable=orders\"");
      throw Fatal("-p: the word after -D{0}=... is not -Dname=value; a value with spaces needs quotes: -D{0}='a b'",
                  previous);
    }
  }
}

void Variables::SetFromFile(const std::string& path) {
  const std::string bytes = ReadFile(path, kMaxVariableFileBytes);
  int number = 0;
  for (const std::string& raw : Split(WithContext(path, [&] { return CleanSourceText(bytes); }), '\n')) {
    ++number;
    const std::string_view line = TrimWide(raw);
    if (line.empty() || line.starts_with('#')) continue;
    auto [name, value] = WithContext(fmt::format("{}: line {}", path, number), [&] { return ParseAssignment(line); });
    Set(std::move(name), std::move(value));
  }
}

}  // namespace datax
