#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <cstring>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

namespace datax {

// Finds any of five bytes, sixteen places at a time, with the vector instructions that every 64-bit processor has.
class ByteSet {
 public:
  static constexpr size_t kWidth = 16;

  explicit ByteSet(const std::array<char, 5>& bytes) {
    for (size_t i = 0; i < bytes.size(); ++i) wanted_[i] = Vector{} + static_cast<signed char>(bytes[i]);
  }

  // Bit i says whether text[i] is in the set. Reads kWidth bytes.
  uint32_t Find(const char* text) const {
    Vector v;
    std::memcpy(&v, text, kWidth);
    return ToBits((v == wanted_[0]) | (v == wanted_[1]) | (v == wanted_[2]) | (v == wanted_[3]) | (v == wanted_[4]));
  }

  [[gnu::always_inline]] uint64_t FindIn64(const char* text) const {
    return Find(text) | uint64_t{Find(text + 16)} << 16 | uint64_t{Find(text + 32)} << 32 |
           uint64_t{Find(text + 48)} << 48;
  }

 private:
  using Vector = signed char __attribute__((vector_size(kWidth)));

  static uint32_t ToBits(Vector found) {
#ifdef __SSE2__
    return static_cast<uint32_t>(_mm_movemask_epi8(std::bit_cast<__m128i>(found)));
#else
    static_assert(std::endian::native == std::endian::little);
    // The multiplication gathers each byte's top bit in the highest byte.
    const auto gather = [](uint64_t word) { return (word & 0x8080808080808080) * 0x0002040810204081 >> 56; };
    const auto words = std::bit_cast<std::array<uint64_t, 2> >(found);
    return static_cast<uint32_t>(gather(words[0]) | gather(words[1]) << 8);
#endif
  }

  Vector wanted_[5];
};

}  // namespace datax
