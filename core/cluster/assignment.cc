#include "core/cluster/assignment.h"

#define ZLIB_CONST
#include <zlib.h>

#include <array>
#include <nlohmann/json.hpp>

#include "core/base/error.h"
#include "core/cluster/format_version.h"

namespace datax {
namespace {

constexpr int kGzipWindow = MAX_WBITS + 16;

// Passes all of `input` through an initialised stream, and frees the stream.
std::string Pump(z_stream& stream, std::string_view input, int (*step)(z_stream*, int), int (*end)(z_stream*)) {
  const std::unique_ptr<z_stream, int (*)(z_stream*)> owner(&stream, end);
  stream.next_in = reinterpret_cast<const Bytef*>(input.data());
  stream.avail_in = static_cast<uInt>(input.size());
  std::string output;
  std::array<char, 65536> block{};
  for (int result = Z_OK; result != Z_STREAM_END;) {
    stream.next_out = reinterpret_cast<Bytef*>(block.data());
    stream.avail_out = block.size();
    result = step(&stream, Z_FINISH);
    if (result != Z_STREAM_END && stream.avail_out != 0) throw Fatal("the stored plan is damaged or incomplete");
    output.append(block.data(), block.size() - stream.avail_out);
  }
  return output;
}

std::string Compress(std::string_view text) {
  z_stream stream{};
  if (deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, kGzipWindow, MAX_MEM_LEVEL, Z_DEFAULT_STRATEGY) !=
      Z_OK) {
    throw std::bad_alloc();
  }
  return Pump(stream, text, deflate, deflateEnd);
}

std::string Decompress(std::string_view bytes) {
  z_stream stream{};
  if (inflateInit2(&stream, kGzipWindow) != Z_OK) throw std::bad_alloc();
  return Pump(stream, bytes, inflate, inflateEnd);
}

}  // namespace

std::string EncodeAssignment(const Assignment& assignment) {
  return Compress(DumpVersioned(
      {{"stage", assignment.stage}, {"jobChannels", assignment.job_channels}, {"group", assignment.group}}));
}

Assignment DecodeAssignment(std::string_view bytes) {
  const Json json = ParseVersioned(Decompress(bytes), "the stored plan");
  return {json.at("stage"), json.at("jobChannels"), json.at("group")};
}

}  // namespace datax
