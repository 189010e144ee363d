#include "core/job/json_dialect.h"

#include <algorithm>
#include <charconv>
#include <nlohmann/json.hpp>

#include "core/base/strings.h"
#include "core/base/utf8.h"
#include "core/job/source_text.h"

namespace datax {
namespace {

// No JSON text parses to a binary value, so a marker cannot be mistaken for anything else.
Json Marker(std::string_view word, bool is_members) {
  return Json::binary({word.begin(), word.end()}, is_members ? 1 : 0);
}

bool IsNumber(std::string_view word) {
  if (word.starts_with('-') || word.starts_with('+')) word.remove_prefix(1);
  double ignored = 0;
  return !word.empty() && (IsDigit(word[0]) || word[0] == '.') &&
         std::from_chars(word.begin(), word.end(), ignored).ptr == word.end();
}

bool IsQuote(char c) { return c == '"' || c == '\''; }

class Parser {
 public:
  explicit Parser(std::string_view text) : text_(text) {}

  Json Document() {
    SkipSpace();
    if (AtEnd()) throw Fatal("the file is empty");
    Json document = Value(0);
    SkipSeparators();
    if (!AtEnd()) throw Unexpected("text follows the end of the document; check that the brackets match");
    return document;
  }

 private:
  bool AtEnd() const { return at_ == text_.size(); }
  std::string_view Rest() const { return text_.substr(at_); }
  char Peek() const { return AtEnd() ? '\0' : text_[at_]; }

  bool Take(std::string_view token) {
    if (!Rest().starts_with(token)) return false;
    at_ += token.size();
    return true;
  }

  Error Unexpected(std::string_view problem) const {
    if (const std::string cause = ExplainLookAlike(Rest()); !cause.empty()) return ErrorAt(text_, at_, cause);
    // One lost quote turns all that follows inside out, so the fault is seldom where parsing stops.
    if (last_wrapped_text_ && at_ - last_wrapped_text_->end <= kNearBytes) {
      const std::string_view wrapped = text_.substr(0, last_wrapped_text_->end);
      for (size_t at = last_wrapped_text_->begin; at < wrapped.size() && wrapped[at] != '\n'; ++at) {
        const std::string_view rest = wrapped.substr(at);
        if (rest.starts_with("”") || rest.starts_with("“")) return ErrorAt(text_, at, ExplainLookAlike(rest));
      }
      return Fatal("{} (or {})", ErrorAt(text_, at_, problem).what(),
                   ErrorAt(text_, last_wrapped_text_->begin, "this text lacks its closing quote").what());
    }
    return ErrorAt(text_, at_, problem);
  }

  void SkipSpace() {
    for (;;) {
      at_ += LeadingSpace(Rest());
      if (Take("//") || Take("#")) {
        at_ = std::min(text_.find('\n', at_), text_.size());
      } else if (Rest().starts_with("/*")) {
        const size_t end = text_.find("*/", at_ + 2);
        if (end == std::string_view::npos) throw ErrorAt(text_, at_, "this comment is never closed");
        at_ = end + 2;
      } else {
        return;
      }
    }
  }

  void SkipSeparators() {
    do {
      SkipSpace();
    } while (Take(","));
  }

  // Moves to the next item of the list or object that opens at `start`. Returns false at its end.
  bool NextItem(size_t start) {
    const bool is_list = text_[start] == '[';
    SkipSeparators();
    if (AtEnd()) throw ErrorAt(text_, start, fmt::format("this {} is never closed", text_[start]));
    if (Peek() == (is_list ? '}' : ']')) throw Unexpected(is_list ? "expected ] before }" : "expected } before ]");
    return !Take(is_list ? "]" : "}");
  }

  Json Value(int depth) {
    if (depth > kMaxJobDepth) throw Unexpected(fmt::format("nested deeper than the limit of {}", kMaxJobDepth));
    if (++values_ > kMaxJobValues) throw Unexpected(fmt::format("more than the limit of {} values", kMaxJobValues));
    if (Peek() == '{') return Object(depth);
    if (Peek() == '[') return List(depth);
    if (IsQuote(Peek())) return Text();

    const size_t start = at_;
    const std::string_view word = Word();
    if (Contains(word, "$")) return Marker(word, false);
    if (EqualsIgnoreCase(word, "true")) return true;
    if (EqualsIgnoreCase(word, "false")) return false;
    if (word == "null") return nullptr;
    if (IsNumber(word)) return NumberOrText(word);
    at_ = start;
    throw Unexpected(word.empty() ? "expected a value" : "expected a value; text needs quotes around it");
  }

  Json Object(int depth) {
    Json object = Json::object();
    for (const size_t start = at_++; NextItem(start);) {
      const bool is_quoted = IsQuote(Peek());
      const std::string key = is_quoted ? Text() : std::string(Word());
      if (key.empty() && !is_quoted) throw Unexpected("expected a key or }");
      SkipSpace();
      if (Take(":")) {
        SkipSpace();
        object[key] = Value(depth + 1);
        RequireEndOfValue(true);
      } else if (!is_quoted && key.starts_with('$')) {
        object[key] = Marker(key, true);
      } else {
        throw Unexpected("expected : after the key");
      }
    }
    return object;
  }

  Json List(int depth) {
    Json list = Json::array();
    for (const size_t start = at_++; NextItem(start);) {
      list.push_back(Value(depth + 1));
      RequireEndOfValue(false);
    }
    return list;
  }

  // A comma may be missing, but "a""b" and "id = "1"" are one text whose inner quotes were not escaped.
  void RequireEndOfValue(bool quote_may_follow) const {
    if (!IsQuote(text_[at_ - 1]) || AtEnd() || LeadingSpace(Rest()) > 0) return;
    if (Contains(",]}/#", Rest().substr(0, 1)) || (quote_may_follow && IsQuote(Peek()))) return;
    throw Unexpected("expected a comma; a quote inside text needs a backslash before it");
  }

  std::string_view Word() {
    const size_t start = at_;
    while (!AtEnd()) {
      if (Take("${")) {
        at_ = std::min(text_.find_first_of("}\n\"", at_), text_.size());
        if (!Take("}")) throw ErrorAt(text_, start, "this ${ is never closed");
      } else if (IsWordCharacter(Peek()) || Contains("$.+-", Rest().substr(0, 1))) {
        ++at_;
      } else {
        break;
      }
    }
    return text_.substr(start, at_ - start);
  }

  std::string Text() {
    const size_t start = at_++;
    std::string text;
    bool wraps = false;
    while (Peek() != text_[start]) {
      if (AtEnd()) throw ErrorAt(text_, start, "this text lacks its closing quote");
      if (Peek() == '\\') {
        AppendEscape(text);
      } else {
        wraps |= Peek() == '\n';
        text += text_[at_++];
      }
    }
    ++at_;
    if (wraps) last_wrapped_text_ = {start, at_};
    return text;
  }

  void AppendEscape(std::string& text) {
    static constexpr std::string_view kLetters = "bfnrtv01234567";
    static constexpr std::string_view kMeanings{"\b\f\n\r\t\v\0\1\2\3\4\5\6\7", kLetters.size()};
    const size_t start = at_++;
    if (Take("x")) return AppendUtf8(Hex(2, start), text);
    if (Take("u")) return AppendUtf8(CodePoint(start), text);
    if (const size_t letter = kLetters.find(Peek()); letter != std::string_view::npos) {
      text += kMeanings[letter];
      ++at_;
      if (IsDigit(kLetters[letter]) && IsDigit(Peek())) {
        throw ErrorAt(text_, start,
                      "octal escapes are not supported; write \\u0001 for character 1, or \\\\ for a backslash");
      }
    } else if (!AtEnd() && Contains("\"'\\/.#&[]@()", Rest().substr(0, 1))) {
      text += text_[at_++];
    } else {
      throw ErrorAt(text_, start, "unknown escape; write \\\\ for a backslash");
    }
  }

  char32_t Hex(size_t count, size_t escape) {
    const std::string_view digits = Rest().substr(0, count);
    uint32_t value = 0;
    if (digits.size() < count || std::from_chars(digits.begin(), digits.end(), value, 16).ptr != digits.end()) {
      throw ErrorAt(text_, escape,
                    fmt::format("this escape needs {} hexadecimal digits; write \\\\ for a backslash", count));
    }
    at_ += count;
    return value;
  }

  char32_t CodePoint(size_t escape) {
    const char32_t high = Hex(4, escape);
    if (high < 0xD800 || high > 0xDFFF) return high;
    const char32_t low = high < 0xDC00 && Take("\\u") ? Hex(4, escape) : 0;
    if (low < 0xDC00 || low > 0xDFFF) throw ErrorAt(text_, escape, "this escape is half of a surrogate pair");
    return 0x10000 + ((high - 0xD800) << 10) + (low - 0xDC00);
  }

  struct Span {
    size_t begin;
    size_t end;
  };
  static constexpr size_t kNearBytes = 2;

  std::string_view text_;
  size_t at_ = 0;
  size_t values_ = 0;
  // The latest quoted text that ran over a line end.
  std::optional<Span> last_wrapped_text_;
};

}  // namespace

Json ParseJsonDialect(std::string_view text) { return Parser(text).Document(); }

Json NumberOrText(std::string_view word) {
  if (IsNumber(word)) {
    if (Json number = Json::parse(word, nullptr, false); number.is_number() && number.dump() == word) return number;
  }
  return word;
}

std::optional<Unquoted> AsUnquoted(const Json& value) {
  if (!value.is_binary()) return std::nullopt;
  const auto& bytes = value.get_binary();
  return Unquoted{{bytes.begin(), bytes.end()}, bytes.subtype() == 1};
}

}  // namespace datax
