#pragma once

#include <bit>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "core/data/batch.h"
#include "plugins/files/text/byte_set.h"
#include "plugins/files/text/dialect.h"

namespace datax {

// Cuts text in memory into rows and fields. It visits only the bytes that can have a meaning, which it finds 64 at a
// time. A quote opens a field only at its start; anywhere else it is text.
class Tokenizer {
 public:
  // Stands for a NULL among the fields.
  static constexpr Cell kNull{~uint64_t{0}};

  enum class Outcome : uint8_t {
    kRow,
    // The text ends inside the row; in the last text, that is inside quotes.
    kIncomplete,
    kTooManyFields,
  };
  enum class Flaw : uint8_t { kNone, kTextAfterQuote, kBadEscape };

  // `rows_only` finds the same rows faster, and no fields. Keeps a reference to `dialect`.
  Tokenizer(const Dialect& dialect, bool rows_only);

  // Works on `text` from `begin`, where a row starts. It uses the padding, and `text` must not change meanwhile.
  // `last` says that the input ends with this text.
  void Start(Buffer& text, size_t begin, bool last);
  // Where the next row starts.
  size_t position() const { return position_; }

  // Finds the next row's extent, and changes no text. After any outcome but kRow, call Start again.
  Outcome ScanRow();
  // The same for a line in which nothing has a meaning.
  Outcome ScanLine();
  // Of the row just scanned, complete or not: its line breaks, and its longest field so far.
  int64_t line_breaks() const { return line_breaks_; }
  size_t LongestField() const;
  // The line breaks between the row's start and the quote that it left open, if it did.
  std::optional<int64_t> open_quote() const { return open_quote_; }

  // The row just scanned, as written and without its line end.
  std::string_view row() const { return {text_ + row_begin_, row_end_ - row_begin_}; }
  bool IsPadding(char c) const { return (c == ' ' || c == '\t') && c != one_byte_delimiter_; }
  // Turns the row's fields into their values, in place.
  Flaw Decode();
  // Spans of the text.
  std::span<const Cell> fields() const { return {fields_.data(), field_count_}; }

 private:
  // Yields the positions of a ByteSet's bytes. A line feed after the text's end stops it.
  struct Cursor {
    [[gnu::always_inline]] size_t Next(const ByteSet& set, const char* text) {
      while (found == 0) found = set.FindIn64(text + (block += 64));
      const size_t position = block + static_cast<size_t>(std::countr_zero(found));
      found &= found - 1;
      return position;
    }

    size_t block = 0;
    uint64_t found = 0;
  };
  struct QuotedField {
    size_t index = 0;
    size_t open = 0;
    size_t close = 0;
    bool has_escapes = false;
  };

  size_t NextMark() { return cursor_.Next(marks_, text_); }
  void SkipMarksBefore(size_t position);
  bool IsLineEnd(char c) const { return c == line_feed_ || c == carriage_return_; }
  void CountLineBreakAt(size_t at);
  bool OpensField(size_t quote, size_t field_begin) const;
  bool ScanQuoted(size_t open);
  void SkipEscaped(size_t backslash);
  void BeginRow();
  Outcome EndRowAt(size_t at);
  Cell Trimmed(Cell field) const;
  bool Unescape(Cell& field);

  const Dialect& dialect_;
  char line_feed_;
  char carriage_return_;
  // Each is -1 where the dialect has none, which no byte equals.
  int delimiter_start_;
  int one_byte_delimiter_;
  int quote_;
  int backslash_;
  bool skips_delimiters_;
  ByteSet marks_;

  char* text_ = nullptr;
  size_t size_ = 0;
  bool last_ = false;
  Cursor cursor_;
  size_t position_ = 0;

  size_t row_begin_ = 0;
  size_t row_end_ = 0;
  size_t field_begin_ = 0;
  int64_t line_breaks_ = 0;
  std::optional<int64_t> open_quote_;
  std::vector<Cell> fields_;
  size_t field_count_ = 0;
  std::vector<QuotedField> quoted_;
};

}  // namespace datax
