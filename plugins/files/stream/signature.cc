#include "plugins/files/stream/signature.h"

#include <array>
#include <utility>

#include "core/base/strings.h"
#include "core/base/utf8.h"

namespace datax {
namespace {

using namespace std::string_view_literals;

struct Signature {
  std::string_view bytes;
  std::string_view meaning;
};

constexpr auto kOtherFormats = std::to_array<Signature>({
    {"\x1F\x8B\x08", R"(is compressed with gzip; set "compress": "gzip")"},
    {"\x28\xB5\x2F\xFD", R"(is compressed with zstd; set "compress": "zstd")"},
    {"PK\x03\x04", R"(is a zip archive (set "compress": "zip") or a spreadsheet (save it as CSV))"},
    {"\xFD\x37zXZ", "is compressed with xz, which is not supported"},
    {"\xD0\xCF\x11\xE0", "is an Office document; save it as CSV"},
    {"PAR1\x15", "is a Parquet file, not text"},
});

// The longer mark of UTF-32LE comes before that of UTF-16LE, with which it starts.
constexpr auto kByteOrderMarks = std::to_array<Signature>({
    {kUtf8Bom, "UTF-8"},
    {"\xFF\xFE\0\0"sv, "UTF-32LE"},
    {"\0\0\xFE\xFF"sv, "UTF-32BE"},
    {"\xFF\xFE", "UTF-16LE"},
    {"\xFE\xFF", "UTF-16BE"},
});

// Latin text in UTF-16 has a zero in every other byte.
bool HasZeroInEachPair(std::string_view start, size_t place) {
  constexpr size_t kPairs = 4;
  if (start.size() < 2 * kPairs) return false;
  for (size_t pair = 0; pair < kPairs; ++pair) {
    if (start[2 * pair + place] != 0 || start[2 * pair + 1 - place] == 0) return false;
  }
  return true;
}

void CheckFormat(std::string_view start, const std::string& name) {
  for (const auto& [bytes, meaning] : kOtherFormats) {
    if (start.starts_with(bytes)) throw Fatal("{} {}", name, meaning);
  }
  if (start.starts_with("BZh") && start.find("1AY&SY") == 4) {
    throw Fatal(R"({} is compressed with bzip2; set "compress": "bzip2")", name);
  }
  constexpr size_t kTarMagicOffset = 257;
  if (start.size() > kTarMagicOffset && start[kTarMagicOffset - 1] == 0 &&
      start.substr(kTarMagicOffset).starts_with("ustar")) {
    throw Fatal("{} is a tar archive; unpack it first", name);
  }
}

void CheckEncoding(std::string_view start, const Encoding& encoding, const std::string& name) {
  const auto mismatch = [&](std::string_view actual) {
    return Fatal(R"({} is in {}, not {}; set "encoding": "{}")", name, actual, encoding.name(), actual);
  };
  const bool needs_mark = encoding.key() == "utf16" || encoding.key() == "utf32";
  for (const auto& [bytes, actual] : kByteOrderMarks) {
    if (!start.starts_with(bytes)) continue;
    const std::string key = ReplaceAll(ToLower(actual), "-", "");
    if (key == encoding.key() || (needs_mark && key.starts_with(encoding.key()))) return;
    throw mismatch(actual);
  }
  if (HasZeroInEachPair(start, 1) && encoding.key() != "utf16le") throw mismatch("UTF-16LE");
  if (HasZeroInEachPair(start, 0) && encoding.key() != "utf16be") throw mismatch("UTF-16BE");
  if (needs_mark && !start.empty()) {
    throw Fatal("{0} has no byte order mark; set encoding to {1}LE or {1}BE", name, encoding.name());
  }
}

class CheckedInput final : public InputStream {
 public:
  CheckedInput(std::unique_ptr<InputStream> in, const Encoding& encoding, std::string name)
      : in_(std::move(in)), encoding_(encoding), name_(std::move(name)) {}

  size_t Read(char* out, size_t size) override {
    const size_t count = in_->Read(out, size);
    if (!std::exchange(checked_, true)) {
      CheckFormat({out, count}, name_);
      CheckEncoding({out, count}, encoding_, name_);
    }
    return count;
  }

 private:
  std::unique_ptr<InputStream> in_;
  const Encoding& encoding_;
  std::string name_;
  bool checked_ = false;
};

}  // namespace

std::unique_ptr<InputStream> ExpectText(std::unique_ptr<InputStream> in, const Encoding& encoding, std::string name) {
  return std::make_unique<CheckedInput>(std::move(in), encoding, std::move(name));
}

}  // namespace datax
