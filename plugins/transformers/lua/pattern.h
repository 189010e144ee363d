#pragma once

#include <array>
#include <bitset>
#include <optional>
#include <string_view>
#include <vector>

#include "plugins/transformers/lua/budget.h"

namespace datax {

// A Lua pattern. Lua's own matcher can backtrack for years and cannot be interrupted; this one spends a Budget.
class Pattern {
 public:
  static constexpr size_t kMaxCaptures = 32;

  struct Span {
    size_t begin = 0;
    size_t end = 0;
  };
  // The whole match, then each capture.
  using Match = std::array<Span, kMaxCaptures + 1>;

  // Throws if `text` is malformed. A leading ^ is not special here.
  explicit Pattern(std::string_view text);

  size_t captures() const { return captures_; }
  // Whether a capture, counting from 1, is `()`.
  bool IsPosition(size_t capture) const { return positions_[capture]; }
  // Whether the pattern matches at exactly `at`.
  bool MatchAt(std::string_view subject, size_t at, Match& match, Budget& budget) const;

 private:
  using ByteSet = std::bitset<256>;

  struct Item {
    enum class Kind { kByte, kOptional, kLongest, kShortest, kOpen, kClose, kRepeat, kBalanced, kFrontier, kEnd };

    Kind kind = Kind::kByte;
    ByteSet bytes;
    size_t capture = 0;
    char opener = 0;
    char closer = 0;
  };
  class Matcher;

  void AddParenthesis(std::string_view& rest, std::vector<size_t>& open);
  bool AddSpecialEscape(std::string_view& rest, const std::vector<size_t>& open);
  void AddBytes(std::string_view& rest);

  std::vector<Item> items_;
  size_t captures_ = 0;
  std::bitset<kMaxCaptures + 1> positions_;
};

}  // namespace datax
