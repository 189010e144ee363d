#include "plugins/files/stream/codec.h"

#include <algorithm>

#include "core/base/buffer.h"
#include "core/base/error.h"

namespace datax {
namespace {

constexpr size_t kPieceBytes = size_t{64} << 10;

class CodecInput final : public InputStream {
 public:
  CodecInput(std::unique_ptr<Codec> codec, std::unique_ptr<InputStream> in, std::string name)
      : codec_(std::move(codec)), in_(std::move(in)), name_(std::move(name)) {
    input_.Reserve(kPieceBytes);
    output_.Reserve(kPieceBytes);
  }

  size_t Read(char* out, size_t size) override {
    size_t filled = 0;
    while (filled < size && (!ready_.empty() || Convert())) {
      const size_t count = ready_.copy(out + filled, size - filled);
      ready_.remove_prefix(count);
      filled += count;
    }
    return filled;
  }

 private:
  // Returns false at the end.
  bool Convert() {
    while (!ended_) {
      const size_t waiting = pending_.size();
      std::span<char> room(output_.data(), kPieceBytes);
      const bool complete = WithContext(name_, [&] { return codec_->Step(pending_, room, last_); });
      ready_ = {output_.data(), room.data()};
      ended_ = complete && last_ && pending_.empty();
      if (!ready_.empty()) return true;
      if (ended_ || pending_.size() != waiting) continue;
      if (last_) throw Fatal("{} ends in the middle of its compressed data; it is cut short", name_);
      Refill();
    }
    return false;
  }

  void Refill() {
    char* const end = std::copy(pending_.begin(), pending_.end(), input_.data());
    const size_t wanted = kPieceBytes - pending_.size();
    const size_t count = in_->Read(end, wanted);
    last_ = count < wanted;
    pending_ = {input_.data(), end + count};
  }

  std::unique_ptr<Codec> codec_;
  std::unique_ptr<InputStream> in_;
  std::string name_;
  Buffer input_;
  Buffer output_;
  std::string_view pending_;
  std::string_view ready_;
  bool last_ = false;
  bool ended_ = false;
};

class CodecOutput final : public OutputStream {
 public:
  CodecOutput(std::unique_ptr<Codec> codec, std::unique_ptr<OutputStream> out)
      : codec_(std::move(codec)), out_(std::move(out)) {
    output_.Reserve(kPieceBytes);
  }

  void Write(std::string_view bytes) override {
    while (!bytes.empty()) Convert(bytes, false);
  }

  void Finish() override {
    std::string_view nothing;
    while (!Convert(nothing, true)) {
    }
    out_->Finish();
  }

 private:
  bool Convert(std::string_view& bytes, bool last) {
    std::span<char> room(output_.data(), kPieceBytes);
    const bool complete = codec_->Step(bytes, room, last);
    out_->Write({output_.data(), room.data()});
    return complete;
  }

  std::unique_ptr<Codec> codec_;
  std::unique_ptr<OutputStream> out_;
  Buffer output_;
};

}  // namespace

std::unique_ptr<InputStream> ReadThrough(std::unique_ptr<Codec> codec, std::unique_ptr<InputStream> in,
                                         std::string name) {
  return std::make_unique<CodecInput>(std::move(codec), std::move(in), std::move(name));
}

std::unique_ptr<OutputStream> WriteThrough(std::unique_ptr<Codec> codec, std::unique_ptr<OutputStream> out) {
  return std::make_unique<CodecOutput>(std::move(codec), std::move(out));
}

}  // namespace datax
