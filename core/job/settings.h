#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/error.h"
#include "core/base/json.h"

namespace datax {

// A read-only place in a JSON tree that knows its own path. Values are read as DataX reads them: "3" is a number,
// 3 is text, and null is absent. A missing or unfit value throws a fatal Error that names the path.
class Settings {
 public:
  Settings() = default;
  Settings(std::shared_ptr<const Json> root, std::string path);
  static Settings Parse(std::string_view json_text);

  // `key` may be a dotted path. The result is absent if the key is.
  Settings operator[](std::string_view key) const;
  explicit operator bool() const { return value_ != nullptr; }
  // Absent, or text of nothing but spaces, as DataX's templates leave it.
  bool IsBlank() const;
  bool IsObject() const;
  const std::string& path() const { return path_; }
  // Requires a value.
  const Json& json() const;

  std::string Text() const;
  std::string TextOr(std::string_view fallback) const;
  std::string NonBlankText() const;
  int64_t Integer(int64_t min, int64_t max) const;
  int64_t IntegerOr(int64_t fallback, int64_t min, int64_t max) const;
  double Number() const;
  bool BoolOr(bool fallback) const;
  // The position in `choices` of the value, ignoring case.
  size_t Choice(const std::vector<std::string>& choices) const;

  // A list's items; a lone value counts as a list of one, and an absent or blank one as empty.
  std::vector<Settings> Items() const;
  // The items as text, without the blank ones.
  std::vector<std::string> Texts() const;
  std::vector<std::string> Keys() const;

  // An error that reads "<path> <problem>".
  Error Invalid(std::string_view problem) const;
  // Logs a warning for each key that is not `known`, with the nearest one that is.
  void WarnOfUnknownKeys(const std::vector<std::string>& known) const;

 private:
  Settings Child(const Json* value, std::string path) const;

  std::shared_ptr<const Json> value_;
  std::string path_;
};

}  // namespace datax
