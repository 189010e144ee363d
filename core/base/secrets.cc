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

std::vector<std::string_view> FindUrlPasswords(std::string_view text) {
  constexpr auto kNone = std::string_view::npos;
  std::vector<std::string_view> passwords;
  const size_t scheme_end = text.find("://");
  if (scheme_end == kNone) return passwords;
  text.remove_prefix(scheme_end + 3);

  const std::string_view authority = text.substr(0, text.find_first_of("/?;"));
  if (const size_t at = authority.rfind('@'), colon = authority.find(':'); at != kNone && colon < at) {
    passwords.push_back(authority.substr(colon + 1, at - colon - 1));
    text.remove_prefix(at);
  }
  constexpr std::string_view kOption = "password=";
  const std::string lower = ToLower(text);
  for (size_t at = lower.find(kOption); at != kNone; at = lower.find(kOption, at)) {
    at += kOption.size();
    passwords.push_back(text.substr(at, text.find_first_of(Contains(text, "?") ? "&" : "&;", at) - at));
    at += passwords.back().size();
  }
  return passwords;
}

std::string MaskUrlPasswords(std::string_view text) {
  std::string masked;
  const char* rest = text.data();
  for (const std::string_view password : FindUrlPasswords(text)) {
    masked.append(rest, password.data()).append(kMask);
    rest = password.data() + password.size();
  }
  return masked.append(rest, text.data() + text.size());
}

}  // namespace datax
