#include "core/base/secrets.h"

#include <mutex>
#include <set>

#include "core/base/strings.h"

namespace datax {
namespace {

// Masking "1" or "db" would garble every message, and give the secret away by what is missing.
constexpr size_t kShortestMasked = 4;
constexpr size_t kShortestMaskedInsideWords = 12;

struct LongestFirst {
  bool operator()(const std::string& a, const std::string& b) const {
    return a.size() != b.size() ? a.size() > b.size() : a < b;
  }
};

std::mutex secrets_mutex;
std::set<std::string, LongestFirst> secrets;

bool StandsAlone(std::string_view text, size_t begin, size_t end) {
  return (begin == 0 || !IsWordCharacter(text[begin - 1])) && (end == text.size() || !IsWordCharacter(text[end]));
}

}  // namespace

void RegisterSecret(std::string_view value) {
  if (value.size() < kShortestMasked) return;
  const std::lock_guard lock(secrets_mutex);
  secrets.emplace(value);
}

std::string Redact(std::string_view text) {
  std::string result(text);
  const std::lock_guard lock(secrets_mutex);
  for (const std::string& secret : secrets) {
    for (size_t at = result.find(secret); at != std::string::npos; at = result.find(secret, at + 1)) {
      if (secret.size() >= kShortestMaskedInsideWords || StandsAlone(result, at, at + secret.size())) {
        result.replace(at, secret.size(), kMask);
      }
    }
  }
  return result;
}

}  // namespace datax
