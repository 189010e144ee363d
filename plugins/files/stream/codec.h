#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "plugins/files/stream/stream.h"

namespace datax {

// Turns bytes into other bytes, a piece at a time: a compressor, a decompressor or a change of encoding.
class Codec {
 public:
  Codec() = default;
  Codec(const Codec&) = delete;
  Codec& operator=(const Codec&) = delete;
  virtual ~Codec() = default;

  // Takes from the front of `in` and fills the front of `out`, shrinking both. `last` says that no input follows `in`.
  // Returns whether the output so far is complete, should the input end here.
  virtual bool Step(std::string_view& in, std::span<char>& out, bool last) = 0;
};

// `name` is the file's, for messages.
std::unique_ptr<InputStream> ReadThrough(std::unique_ptr<Codec> codec, std::unique_ptr<InputStream> in,
                                         std::string name);
std::unique_ptr<OutputStream> WriteThrough(std::unique_ptr<Codec> codec, std::unique_ptr<OutputStream> out);

}  // namespace datax
