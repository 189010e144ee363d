#include "operator/base/crypto.h"

#include <fmt/format.h>
#include <openssl/evp.h>
#include <openssl/hmac.h>
#include <openssl/sha.h>

#include <array>

#include "core/base/error.h"
#include "core/base/strings.h"

namespace datax::k8s {
namespace {

using Digest = std::array<unsigned char, SHA256_DIGEST_LENGTH>;

const unsigned char* Bytes(std::string_view text) { return reinterpret_cast<const unsigned char*>(text.data()); }
unsigned char* WritableBytes(std::string& text) { return reinterpret_cast<unsigned char*>(text.data()); }

std::string Hex(const Digest& digest) { return fmt::format("{:02x}", fmt::join(digest, "")); }

}  // namespace

std::string Sha256(std::string_view bytes) {
  Digest digest{};
  SHA256(Bytes(bytes), bytes.size(), digest.data());
  return Hex(digest);
}

std::string HmacSha256(std::string_view key, std::string_view bytes) {
  Digest digest{};
  if (HMAC(EVP_sha256(), key.data(), static_cast<int>(key.size()), Bytes(bytes), bytes.size(), digest.data(),
           nullptr) == nullptr) {
    throw Fatal("OpenSSL cannot compute an HMAC");
  }
  return Hex(digest);
}

std::string EncodeBase64(std::string_view bytes) {
  // OpenSSL also writes a terminator, for which a string has room.
  std::string text((bytes.size() + 2) / 3 * 4, '\0');
  EVP_EncodeBlock(WritableBytes(text), Bytes(bytes), static_cast<int>(bytes.size()));
  return text;
}

std::string DecodeBase64(std::string_view text) {
  std::string packed(text);
  std::erase_if(packed, IsSpace);
  std::string bytes(packed.size(), '\0');
  const int size = EVP_DecodeBlock(WritableBytes(bytes), Bytes(packed), static_cast<int>(packed.size()));
  if (size < 0) throw Fatal("not valid base64");
  const int padding = packed.ends_with("==") ? 2 : packed.ends_with('=') ? 1 : 0;
  bytes.resize(static_cast<size_t>(size - padding));
  return bytes;
}

}  // namespace datax::k8s
