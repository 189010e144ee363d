#include "plugins/transformers/hex_digest.h"

// OpenSSL's newer interface allocates for each value.
#define OPENSSL_SUPPRESS_DEPRECATED
#include <openssl/md5.h>
#include <openssl/sha.h>

namespace datax {

HexDigest::HexDigest(DigestKind kind, std::string_view bytes, bool upper_case) {
  std::array<unsigned char, SHA_DIGEST_LENGTH> digest{};
  if (kind == DigestKind::kMd5) {
    MD5(reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size(), digest.data());
  } else {
    SHA_CTX context;
    SHA1_Init(&context);
    SHA1_Update(&context, bytes.data(), bytes.size());
    SHA1_Final(digest.data(), &context);
  }
  const std::string_view alphabet = upper_case ? "0123456789ABCDEF" : "0123456789abcdef";
  const size_t length = kind == DigestKind::kMd5 ? MD5_DIGEST_LENGTH : SHA_DIGEST_LENGTH;
  for (size_t i = 0; i < length; ++i) {
    digits_[size_++] = alphabet[digest[i] >> 4];
    digits_[size_++] = alphabet[digest[i] & 15];
  }
}

}  // namespace datax
