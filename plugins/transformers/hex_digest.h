#pragma once

#include <array>
#include <string_view>

namespace datax {

enum class DigestKind { kMd5, kSha1 };

class HexDigest {
 public:
  HexDigest(DigestKind kind, std::string_view bytes, bool upper_case = false);

  std::string_view view() const { return {digits_.data(), size_}; }

 private:
  std::array<char, 40> digits_;
  size_t size_ = 0;
};

}  // namespace datax
