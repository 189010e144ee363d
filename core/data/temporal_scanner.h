#pragma once

#include <cstdint>
#include <string_view>

#include "core/base/strings.h"

namespace datax {

// Takes the pieces of a date or time off the front of a text. Each method returns whether it found its piece.
class TemporalScanner {
 public:
  explicit TemporalScanner(std::string_view text) : rest_(text) {}

  std::string_view rest() const { return rest_; }
  bool AtEnd() const { return rest_.empty(); }
  char Peek() const { return rest_.empty() ? '\0' : rest_.front(); }

  bool Take(char c) {
    if (!rest_.starts_with(c)) return false;
    rest_.remove_prefix(1);
    return true;
  }

  bool TakeWord(std::string_view word) {
    if (rest_.size() < word.size() || !EqualsIgnoreCase(rest_.substr(0, word.size()), word)) return false;
    rest_.remove_prefix(word.size());
    return true;
  }

  // `most` is at most 9.
  bool Number(size_t fewest, size_t most, int& value) {
    size_t count = 0;
    int number = 0;
    for (; count < most && count < rest_.size() && IsDigit(rest_[count]); ++count) {
      number = number * 10 + (rest_[count] - '0');
    }
    rest_.remove_prefix(count);
    value = number;
    return count >= fewest;
  }

  // The digits after a second's point. Sets `cut` if some that are not zero do not fit.
  bool Fraction(int64_t& micros, bool& cut, size_t most = std::string_view::npos) {
    size_t count = 0;
    micros = 0;
    for (int64_t unit = 100'000; count < most && IsDigit(Peek()); unit /= 10, ++count) {
      micros += (Peek() - '0') * unit;
      cut = cut || (unit == 0 && Peek() != '0');
      rest_.remove_prefix(1);
    }
    return count > 0;
  }

  // Z, UTC, +8, +08, +0800, +08:00, -04:56:02 or GMT+8, as seconds east of Greenwich.
  bool Offset(int& seconds) {
    seconds = 0;
    const bool named = Take('Z') || TakeWord("UTC") || TakeWord("GMT");
    const bool west = Take('-');
    if (!west && !Take('+')) return named;
    int hours = 0;
    int minutes = 0;
    if (!Number(1, 2, hours)) return false;
    if ((Take(':') || IsDigit(Peek())) && !Number(2, 2, minutes)) return false;
    if (Take(':') && !Number(2, 2, seconds)) return false;
    if (hours > 23 || minutes > 59 || seconds > 59) return false;
    seconds = (seconds + minutes * 60 + hours * 3600) * (west ? -1 : 1);
    return true;
  }

 private:
  std::string_view rest_;
};

}  // namespace datax
