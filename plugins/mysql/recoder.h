#pragma once

#include <iconv.h>

#include <optional>
#include <string>
#include <string_view>

namespace datax::mysql {

// Turns single values of one encoding into UTF-8.
class Recoder {
 public:
  explicit Recoder(const std::string& encoding);
  Recoder(const Recoder&) = delete;
  Recoder& operator=(const Recoder&) = delete;
  ~Recoder() { iconv_close(handle_); }

  // Valid until the next call. Nothing if `bytes` are not in the encoding.
  std::optional<std::string_view> ToUtf8(std::string_view bytes);

 private:
  iconv_t handle_;
  std::string text_;
};

}  // namespace datax::mysql
