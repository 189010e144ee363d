#include "plugins/transformers/lua/pattern.h"

#include <algorithm>
#include <cctype>

#include "core/base/error.h"
#include "core/base/strings.h"

namespace datax {
namespace {

using ByteSet = std::bitset<256>;

// Also bounds the matcher's recursion.
constexpr size_t kLongestPattern = 1024;

unsigned char Take(std::string_view& rest) {
  if (rest.empty()) throw Fatal("malformed pattern (it ends too soon)");
  const char first = rest.front();
  rest.remove_prefix(1);
  return static_cast<unsigned char>(first);
}

bool TakeIf(std::string_view& rest, std::string_view prefix) {
  if (!rest.starts_with(prefix)) return false;
  rest.remove_prefix(prefix.size());
  return true;
}

// What follows a %: a class such as d, or a character that stands for itself.
ByteSet Escaped(unsigned char letter) {
  constexpr std::string_view kLetters = "acdglpsuwxz";
  static const std::array<int (*)(int), kLetters.size()> kTests = {
      isalpha, iscntrl, isdigit, isgraph, islower, ispunct, isspace, isupper, isalnum, isxdigit, [](int byte) {
        return byte == 0 ? 1 : 0;
      }};
  ByteSet bytes;
  const size_t found = kLetters.find(static_cast<char>(std::tolower(letter)));
  if (found == std::string_view::npos) return bytes.set(letter);
  for (size_t byte = 0; byte < 128; ++byte) bytes[byte] = kTests.at(found)(static_cast<int>(byte)) != 0;
  return std::isupper(letter) != 0 ? ~bytes : bytes;
}

// What follows a [, up to and including its ].
ByteSet TakeSet(std::string_view& rest) {
  const bool negated = TakeIf(rest, "^");
  ByteSet bytes;
  do {
    const unsigned char first = Take(rest);
    if (first == '%') {
      bytes |= Escaped(Take(rest));
    } else {
      const unsigned char last = !rest.starts_with("-]") && TakeIf(rest, "-") ? Take(rest) : first;
      for (size_t byte = first; byte <= last; ++byte) bytes.set(byte);
    }
  } while (!TakeIf(rest, "]"));
  return negated ? ~bytes : bytes;
}

}  // namespace

Pattern::Pattern(std::string_view text) {
  if (text.size() > kLongestPattern) throw Fatal("a pattern can have at most {} bytes", kLongestPattern);
  std::vector<size_t> open;
  while (!text.empty()) {
    if (text.front() == '(' || text.front() == ')') {
      AddParenthesis(text, open);
    } else if (text == "$") {
      items_.push_back({Item::Kind::kEnd});
      break;
    } else if (!AddSpecialEscape(text, open)) {
      AddBytes(text);
    }
  }
  if (!open.empty()) throw Fatal("malformed pattern (unfinished capture)");
}

void Pattern::AddParenthesis(std::string_view& rest, std::vector<size_t>& open) {
  if (Take(rest) == '(') {
    if (captures_ == kMaxCaptures) throw Fatal("malformed pattern (too many captures)");
    open.push_back(++captures_);
    positions_[captures_] = rest.starts_with(')');
    items_.push_back({.kind = Item::Kind::kOpen, .capture = captures_});
  } else {
    if (open.empty()) throw Fatal("malformed pattern (a ')' without its '(')");
    items_.push_back({.kind = Item::Kind::kClose, .capture = open.back()});
    open.pop_back();
  }
}

bool Pattern::AddSpecialEscape(std::string_view& rest, const std::vector<size_t>& open) {
  if (TakeIf(rest, "%b")) {
    const auto opener = static_cast<char>(Take(rest));
    items_.push_back({.kind = Item::Kind::kBalanced, .opener = opener, .closer = static_cast<char>(Take(rest))});
  } else if (TakeIf(rest, "%f")) {
    if (!TakeIf(rest, "[")) throw Fatal("malformed pattern (missing '[' after '%f')");
    items_.push_back({Item::Kind::kFrontier, TakeSet(rest)});
  } else if (rest.size() > 1 && IsDigit(rest[1]) && TakeIf(rest, "%")) {
    const auto capture = static_cast<size_t>(Take(rest) - '0');
    if (capture == 0 || capture > captures_ || std::ranges::find(open, capture) != open.end()) {
      throw Fatal("malformed pattern (invalid capture index %{})", capture);
    }
    items_.push_back({.kind = Item::Kind::kRepeat, .capture = capture});
  } else {
    return false;
  }
  return true;
}

void Pattern::AddBytes(std::string_view& rest) {
  const unsigned char first = Take(rest);
  ByteSet bytes;
  switch (first) {
    case '.': bytes.set(); break;
    case '%': bytes = Escaped(Take(rest)); break;
    case '[': bytes = TakeSet(rest); break;
    default: bytes.set(first);
  }
  using enum Item::Kind;
  if (TakeIf(rest, "+")) {
    items_.insert(items_.end(), {{kByte, bytes}, {kLongest, bytes}});
  } else {
    items_.push_back({TakeIf(rest, "*")   ? kLongest
                      : TakeIf(rest, "-") ? kShortest
                      : TakeIf(rest, "?") ? kOptional
                                          : kByte,
                      bytes});
  }
}

// Patterns have no alternatives and no repeated groups, so a match sets every capture afresh and none needs undoing.
class Pattern::Matcher {
 public:
  Matcher(const Pattern& pattern, std::string_view subject, Match& match, Budget& budget)
      : pattern_(pattern), subject_(subject), match_(match), budget_(budget) {}

  // Whether the items from `next` on match at `at`.
  bool From(size_t next, size_t at) {
    using enum Item::Kind;
    budget_.Spend(1);
    for (; next < pattern_.items_.size(); ++next) {
      const Item& item = pattern_.items_[next];
      if (item.kind == kShortest) {
        while (!From(next + 1, at)) {
          if (!Accepts(item, at++)) return false;
        }
        return true;
      }
      if (item.kind == kOptional || item.kind == kLongest) {
        size_t end = at;
        while ((item.kind == kLongest || end == at) && Accepts(item, end)) ++end;
        budget_.Spend(static_cast<int64_t>((end - at) / kBytesPerStep));
        for (; end > at; --end) {
          if (From(next + 1, end)) return true;
        }
      } else if (!Advance(item, at)) {
        return false;
      }
    }
    match_[0].end = at;
    return true;
  }

 private:
  static constexpr size_t kBytesPerStep = 16;

  bool Accepts(const Item& item, size_t at) const {
    return at < subject_.size() && item.bytes[static_cast<unsigned char>(subject_[at])];
  }

  // The items that can match in only one way.
  bool Advance(const Item& item, size_t& at) {
    using enum Item::Kind;
    Span& span = match_[item.capture];
    switch (item.kind) {
      case kOpen: span.begin = at; return true;
      case kClose: span.end = at; return true;
      case kEnd: return at == subject_.size();
      case kBalanced: return SkipBalanced(item, at);
      case kFrontier: {
        const auto holds = [&](size_t index) { return index < subject_.size() ? Accepts(item, index) : item.bytes[0]; };
        return (at == 0 ? !item.bytes[0] : !holds(at - 1)) && holds(at);
      }
      case kRepeat: {
        const std::string_view text = subject_.substr(span.begin, span.end - span.begin);
        budget_.Spend(static_cast<int64_t>(text.size() / kBytesPerStep));
        const bool repeats = !pattern_.IsPosition(item.capture) && subject_.substr(at).starts_with(text);
        at += text.size();
        return repeats;
      }
      default: return Accepts(item, at++);
    }
  }

  bool SkipBalanced(const Item& item, size_t& at) {
    if (!subject_.substr(at).starts_with(item.opener)) return false;
    size_t depth = 1;
    for (++at; at < subject_.size() && depth > 0; ++at) {
      budget_.Spend(1);
      if (subject_[at] == item.closer) {
        --depth;
      } else if (subject_[at] == item.opener) {
        ++depth;
      }
    }
    return depth == 0;
  }

  const Pattern& pattern_;
  std::string_view subject_;
  Match& match_;
  Budget& budget_;
};

bool Pattern::MatchAt(std::string_view subject, size_t at, Match& match, Budget& budget) const {
  match[0].begin = at;
  return Matcher(*this, subject, match, budget).From(0, at);
}

}  // namespace datax
