#pragma once

#include <cstdint>
#include <string>

#include "plugins/files/stream/stream.h"
#include "plugins/files/text/tokenizer.h"

namespace datax {

// Where in its file a stream of text starts.
struct TextStart {
  // Only there can a byte order mark or a header stand.
  bool is_file_start = true;
  int64_t line = 1;
  // Lines to pass over, whatever they hold.
  int64_t skipped_lines = 0;
};

// Reads the rows of a stream through buffers that the caller lends it, so that fields are never copied:
//
//   while (!rows.done()) { rows.Load(buffer, n); while (rows.Next()) ...; rows.Unload(); }
class RowReader {
 public:
  // `name` is the file's, for messages. Keeps references to `in` and `dialect`.
  RowReader(InputStream& in, const Dialect& dialect, std::string name, TextStart start, bool rows_only = false);

  bool done() const { return ended_ && carried_.empty(); }
  // Appends about `bytes` of input to the buffer, which must then be left alone until Unload.
  void Load(Buffer& buffer, size_t bytes);
  // Moves to the next row, blank or not, if the buffer has one. The first row of a load may enlarge the buffer.
  // Throws for a quote that is never closed, and for a row past the limits.
  bool Next();
  // Takes back the rows that were not read.
  void Unload();

  const std::string& name() const { return name_; }
  // The current row: its first and last line, its offset in the stream, and its text until it is decoded.
  int64_t line() const { return row_line_; }
  int64_t last_line() const { return next_line_ - 1; }
  int64_t offset() const { return OffsetOf(static_cast<size_t>(text().data() - buffer_->data())); }
  std::string_view text() const { return tokenizer_.row(); }
  // Whether it holds nothing but spaces.
  bool IsBlank() const;
  bool IsValidUtf8();
  Tokenizer::Flaw Decode() { return tokenizer_.Decode(); }
  // Spans of the buffer.
  std::span<const Cell> fields() const { return tokenizer_.fields(); }
  // How much of the stream the rows so far have taken.
  int64_t consumed() const { return OffsetOf(tokenizer_.position()); }

 private:
  void ReadMore(size_t bytes);
  void CheckLimits(Tokenizer::Outcome outcome) const;
  int64_t OffsetOf(size_t position) const { return buffer_offset_ + static_cast<int64_t>(position); }

  InputStream& in_;
  const Dialect& dialect_;
  std::string name_;
  Tokenizer tokenizer_;
  bool may_have_bom_;
  int64_t lines_to_skip_;
  int64_t row_line_ = 0;
  int64_t next_line_;
  int64_t bytes_read_ = 0;
  bool ended_ = false;
  Buffer carried_;

  Buffer* buffer_ = nullptr;
  // The offset in the stream that the buffer's first byte would have.
  int64_t buffer_offset_ = 0;
  size_t load_begin_ = 0;
  // The buffer is valid UTF-8 from the current row up to here.
  size_t valid_until_ = 0;
};

}  // namespace datax
