#include "core/base/buffer.h"

#include <algorithm>

namespace datax {

void Buffer::Grow(size_t needed) {
  capacity_ = std::max(needed, capacity_ + capacity_ / 2);
  auto larger = std::make_unique_for_overwrite<char[]>(capacity_ + kPadding);
  std::copy_n(bytes_.get(), size_, larger.get());
  bytes_ = std::move(larger);
}

}  // namespace datax
