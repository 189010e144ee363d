#include "plugins/files/stream/encoding.h"

#include <iconv.h>

#include <algorithm>
#include <array>
#include <cerrno>

#include "core/base/strings.h"

namespace datax {
namespace {

class Iconv {
 public:
  Iconv(const std::string& from, const std::string& to) : handle_(iconv_open(to.c_str(), from.c_str())) {
    if (reinterpret_cast<intptr_t>(handle_) == -1) throw Fatal("cannot convert from {} to {}", from, to);
  }
  Iconv(const Iconv&) = delete;
  Iconv& operator=(const Iconv&) = delete;
  ~Iconv() { iconv_close(handle_); }

  // Returns 0 or an errno. Empty input ends the text, which some encodings mark.
  int Convert(std::string_view& in, std::span<char>& out) {
    char* from = const_cast<char*>(in.data());
    char* to = out.data();
    size_t left = in.size();
    size_t room = out.size();
    const size_t replaced = iconv(handle_, in.empty() ? nullptr : &from, &left, &to, &room);
    in.remove_prefix(in.size() - left);
    out = out.last(room);
    if (replaced == static_cast<size_t>(-1)) return errno;
    return replaced == 0 ? 0 : EILSEQ;
  }

 private:
  iconv_t handle_;
};

class Decoder final : public Codec {
 public:
  explicit Decoder(const Encoding& encoding)
      : iconv_(encoding.name(), "UTF-8"),
        unit_(encoding.key().starts_with("utf16")   ? 2
              : encoding.key().starts_with("utf32") ? 4
                                                    : 1) {}

  bool Step(std::string_view& in, std::span<char>& out, bool last) override {
    if (in.empty()) return last && iconv_.Convert(in, out) == 0;
    const int error = iconv_.Convert(in, out);
    if ((error == EILSEQ || (error == EINVAL && last)) && !out.empty()) {
      in.remove_prefix(std::min(unit_, in.size()));
      out.front() = '\xFF';
      out = out.subspan(1);
    }
    return false;
  }

 private:
  Iconv iconv_;
  size_t unit_;
};

class Encoder final : public Codec {
 public:
  explicit Encoder(const Encoding& encoding) : iconv_("UTF-8", encoding.name()), name_(encoding.name()) {}

  bool Step(std::string_view& in, std::span<char>& out, bool /*last*/) override {
    const int error = iconv_.Convert(in, out);
    if (error != 0 && error != E2BIG) throw Fatal("the encoding {} cannot hold {}", name_, Excerpt(in));
    return error == 0;
  }

 private:
  Iconv iconv_;
  std::string name_;
};

}  // namespace

Encoding::Encoding(const Settings& name) {
  if (name.IsBlank()) return;
  name_ = Trim(name.Text());
  key_ = ToLower(name_);
  std::erase_if(key_, [](char c) { return !IsLetter(c) && !IsDigit(c); });
  if (IsUtf8()) return;
  const auto unknown = [&] { return name.Invalid("must be one that `iconv --list` shows, not " + Excerpt(name_)); };
  // After a slash, iconv takes orders to drop or replace characters.
  if (Contains(name_, "/")) throw unknown();
  try {
    const Iconv trial(name_, "UTF-8");
  } catch (const Error&) {
    throw unknown();
  }
}

bool Encoding::IsAlwaysItself(char byte) const {
  const auto is_any_of = [&](std::initializer_list<std::string_view> families) {
    return std::ranges::any_of(families, [&](std::string_view family) { return key_.starts_with(family); });
  };
  const auto value = static_cast<unsigned char>(byte);
  if (is_any_of({"iso8859", "latin", "windows125", "cp125", "euc", "gb2312"})) return value < 0x80;
  // The later bytes of their characters start at the digits.
  if (is_any_of({"gbk", "gb18030", "big5", "shiftjis", "sjis"})) return value < '0';
  return IsUtf8();
}

std::unique_ptr<InputStream> Encoding::Decode(std::unique_ptr<InputStream> in, const std::string& file_name) const {
  if (IsUtf8()) return in;
  return ReadThrough(std::make_unique<Decoder>(*this), std::move(in), file_name);
}

std::unique_ptr<OutputStream> Encoding::Encode(std::unique_ptr<OutputStream> out) const {
  if (IsUtf8()) return out;
  return WriteThrough(std::make_unique<Encoder>(*this), std::move(out));
}

class Repertoire::Probe : public Iconv {
 public:
  using Iconv::Iconv;
};

Repertoire::Repertoire(const Encoding& encoding) : probe_(std::make_unique<Probe>("UTF-8", encoding.name())) {}

Repertoire::~Repertoire() = default;

bool Repertoire::Holds(std::string_view text) {
  if (std::ranges::all_of(text, [](char c) { return static_cast<unsigned char>(c) < 0x80; })) return true;
  std::array<char, 4096> scratch;
  int error = E2BIG;
  while (error == E2BIG) {
    std::span<char> room(scratch);
    error = probe_->Convert(text, room);
  }
  return error == 0;
}

}  // namespace datax
