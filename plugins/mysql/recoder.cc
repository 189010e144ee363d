#include "plugins/mysql/recoder.h"

#include "core/base/error.h"
#include "core/base/strings.h"
#include "core/base/utf8.h"

namespace datax::mysql {

Recoder::Recoder(const std::string& encoding) : handle_(iconv_open("UTF-8", encoding.c_str())) {
  if (reinterpret_cast<intptr_t>(handle_) == -1) {
    throw Fatal("{} is not an encoding that `iconv --list` shows", Excerpt(encoding));
  }
}

std::optional<std::string_view> Recoder::ToUtf8(std::string_view bytes) {
  constexpr size_t kMostGrowth = 4;
  text_.resize(std::max(text_.size(), kMostGrowth * (bytes.size() + 1)));
  char* in = const_cast<char*>(bytes.data());
  char* out = text_.data();
  size_t left = bytes.size();
  size_t room = text_.size();
  const bool exact = iconv(handle_, &in, &left, &out, &room) == 0;
  // Ends the value, so that no state passes to the next one.
  iconv(handle_, nullptr, nullptr, &out, &room);
  const std::string_view text(text_.data(), out);
  return exact && IsValidUtf8(text) ? std::optional(text) : std::nullopt;
}

}  // namespace datax::mysql
