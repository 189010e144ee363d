#pragma once

#include <string>
#include <string_view>

namespace datax::k8s {

// In lower-case hexadecimal.
std::string Sha256(std::string_view bytes);
std::string HmacSha256(std::string_view key, std::string_view bytes);

std::string EncodeBase64(std::string_view bytes);
// Throws if `text` is not base64.
std::string DecodeBase64(std::string_view text);

}  // namespace datax::k8s
