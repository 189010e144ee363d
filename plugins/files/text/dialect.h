#pragma once

#include <array>
#include <optional>
#include <string>

#include "core/job/settings.h"

namespace datax {

// How rows and fields are set apart in a text file.
struct Dialect {
  // Reads fieldDelimiter and nullFormat from `parameters`, and from `csv_config` the keys that csvReaderConfig and
  // csvWriterConfig share.
  static Dialect Parse(const Settings& parameters, const Settings& csv_config, std::string_view line_end);

  // Whether rows end at LF, CRLF or CR, rather than at some other mark.
  bool EndsRowsAtNewlines() const { return line_end.find_first_of("\r\n") != std::string::npos; }
  // The two bytes that can end a row; they are the same unless rows end at newlines.
  char LineFeed() const { return EndsRowsAtNewlines() ? '\n' : line_end.front(); }
  char CarriageReturn() const { return EndsRowsAtNewlines() ? '\r' : line_end.front(); }
  // The bytes that can have a meaning; some may repeat.
  std::array<char, 5> Marks(bool with_delimiter) const;

  // Empty if each line is one field.
  std::string delimiter = ",";
  std::string line_end = "\n";
  std::optional<char> quote = '"';
  // A backslash escapes the next character: inside quotes, or everywhere if there are no quotes.
  bool backslash_escapes = false;
  std::optional<std::string> null_text;
  char comment = '#';
  // The rest apply to reading.
  bool skips_comments = false;
  bool trims = false;
};

// csvReaderConfig or csvWriterConfig, which DataX takes as an object or as the JSON text of one.
Settings CsvConfig(const Settings& config);

}  // namespace datax
