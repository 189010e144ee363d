#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "core/job/settings.h"
#include "plugins/files/stream/codec.h"

namespace datax {

// A character encoding that iconv knows. Inside the program, text is always UTF-8.
class Encoding {
 public:
  Encoding() = default;
  explicit Encoding(const Settings& name);

  const std::string& name() const { return name_; }
  // The name in lower case, with only its letters and digits: "utf16le".
  const std::string& key() const { return key_; }
  bool IsUtf8() const { return key_ == "utf8"; }
  // Whether `byte` means the same wherever it stands in a file, so that it can be looked for without decoding.
  bool IsAlwaysItself(char byte) const;

  // Bytes that are not in the encoding come out as bytes that are not valid UTF-8, so that their row can be refused.
  std::unique_ptr<InputStream> Decode(std::unique_ptr<InputStream> in, const std::string& file_name) const;
  // Takes whole characters, and throws for one that the encoding lacks.
  std::unique_ptr<OutputStream> Encode(std::unique_ptr<OutputStream> out) const;

 private:
  std::string name_ = "UTF-8";
  std::string key_ = "utf8";
};

// Tells which texts an encoding can hold.
class Repertoire {
 public:
  explicit Repertoire(const Encoding& encoding);
  ~Repertoire();

  bool Holds(std::string_view text);

 private:
  class Probe;
  std::unique_ptr<Probe> probe_;
};

}  // namespace datax
