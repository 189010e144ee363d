#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/data/temporal.h"

namespace datax {

// A Java date pattern such as "yyyy-MM-dd HH:mm:ss.SSS", with the letters y M d E a H h m s S X Z and English names.
// Unlike Java's, it must match the whole text, and S is a fraction of a second.
class DatePattern {
 public:
  // Throws for a pattern that has no field, or a letter that is not supported.
  explicit DatePattern(std::string pattern);

  const std::string& text() const { return text_; }
  std::optional<Temporal> Parse(std::string_view text) const;
  // The most bytes that Format writes.
  size_t longest() const { return text_.size() * 12; }
  char* Format(int64_t wall_clock, int offset_seconds, char* out) const;

 private:
  // A run of one letter, or literal text if `letter` is 0.
  struct Part {
    char letter = 0;
    size_t count = 0;
    std::string literal;

    bool IsNumeric() const;
  };
  struct Fields;

  std::string text_;
  std::vector<Part> parts_;
};

}  // namespace datax
