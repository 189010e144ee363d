#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "core/job/settings.h"
#include "plugins/files/stream/stream.h"

namespace datax {

enum class Compression : uint8_t { kNone, kGzip, kBzip2, kZstd, kZip };

Compression ParseCompression(const Settings& compress);

// Neither takes kZip, which is an archive and not a stream. Reading goes on through every member or frame.
std::unique_ptr<InputStream> Decompress(Compression kind, std::unique_ptr<InputStream> in, const std::string& name);
std::unique_ptr<OutputStream> Compress(Compression kind, std::unique_ptr<OutputStream> out);

}  // namespace datax
