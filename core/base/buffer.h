#pragma once

#include <cstddef>
#include <cstring>
#include <memory>
#include <string_view>

namespace datax {

// Growable bytes that are not initialised. Growing moves them, so hold offsets rather than pointers.
class Buffer {
 public:
  // This many bytes past the reserved ones may be read and overwritten, so that loops can work in whole words.
  static constexpr size_t kPadding = 64;

  Buffer() { Grow(0); }

  char* data() { return bytes_.get(); }
  const char* data() const { return bytes_.get(); }
  size_t size() const { return size_; }
  size_t capacity() const { return capacity_; }
  bool empty() const { return size_ == 0; }
  std::string_view view() const { return {bytes_.get(), size_}; }

  // Makes room for `count` more bytes and returns the end of the content. EndAt() then says how many were used.
  char* Reserve(size_t count) {
    if (count > capacity_ - size_) Grow(size_ + count);
    return bytes_.get() + size_;
  }
  void EndAt(const char* end) { size_ = static_cast<size_t>(end - bytes_.get()); }

  // `bytes` must not lie in this buffer.
  void Append(std::string_view bytes) {
    if (bytes.empty()) return;
    std::memcpy(Reserve(bytes.size()), bytes.data(), bytes.size());
    size_ += bytes.size();
  }
  void Truncate(size_t size) { size_ = size; }
  void Clear() { size_ = 0; }

 private:
  void Grow(size_t needed);

  std::unique_ptr<char[]> bytes_;
  size_t size_ = 0;
  size_t capacity_ = 0;
};

// Copies between two Buffers, using their padding: most values are short, and a fixed-size move beats memcpy.
inline char* CopyPadded(std::string_view from, char* to) {
  constexpr size_t kShort = 32;
  if (from.size() <= kShort) {
    std::memcpy(to, from.data(), kShort);
  } else {
    std::memcpy(to, from.data(), from.size());
  }
  return to + from.size();
}

}  // namespace datax
