#include "plugins/files/stream/zip_archive.h"

#include <zip.h>

#include "core/base/error.h"

namespace datax {
namespace {

class ZipMember final : public InputStream {
 public:
  ZipMember(zip_t* archive, zip_uint64_t index, std::string name)
      : file_(zip_fopen_index(archive, index, 0), zip_fclose), name_(std::move(name)) {
    if (file_ == nullptr) throw Fatal("cannot open {}: {}", name_, zip_strerror(archive));
  }

  size_t Read(char* out, size_t size) override {
    size_t filled = 0;
    while (filled < size) {
      const zip_int64_t count = zip_fread(file_.get(), out + filled, size - filled);
      if (count < 0) throw Fatal("cannot read {}: {}", name_, zip_file_strerror(file_.get()));
      if (count == 0) break;
      filled += static_cast<size_t>(count);
    }
    return filled;
  }

 private:
  std::unique_ptr<zip_file_t, decltype(&zip_fclose)> file_;
  std::string name_;
};

Error OpenError(const std::string& path, int code) {
  zip_error_t error;
  zip_error_init_with_code(&error, code);
  const std::string reason = zip_error_strerror(&error);
  zip_error_fini(&error);
  return Fatal("{} is damaged or cut short, or is not zip as `compress` says ({})", path, reason);
}

}  // namespace

void VisitZipMembers(const std::string& path, const PartVisitor& visit) {
  int code = 0;
  const std::unique_ptr<zip_t, decltype(&zip_discard)> archive(zip_open(path.c_str(), ZIP_RDONLY, &code), zip_discard);
  if (archive == nullptr) throw OpenError(path, code);
  const auto count = static_cast<zip_uint64_t>(zip_get_num_entries(archive.get(), 0));
  for (zip_uint64_t index = 0; index < count; ++index) {
    const char* const stored_name = zip_get_name(archive.get(), index, 0);
    if (stored_name == nullptr) throw Fatal("cannot read {}: {}", path, zip_strerror(archive.get()));
    const std::string_view member = stored_name;
    // macOS adds its own notes on each file.
    if (member.ends_with('/') || member.starts_with("__MACOSX/") || member.ends_with(".DS_Store")) continue;
    const std::string name = fmt::format("{} in {}", member, path);
    if (!visit(name, std::make_unique<ZipMember>(archive.get(), index, name))) return;
  }
}

}  // namespace datax
