#pragma once

#include <memory>
#include <string>

#include "plugins/files/stream/encoding.h"

namespace datax {

// Passes a file's bytes on, and throws if the first of them show that it is not text in `encoding`.
std::unique_ptr<InputStream> ExpectText(std::unique_ptr<InputStream> in, const Encoding& encoding, std::string name);

}  // namespace datax
