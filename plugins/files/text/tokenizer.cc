#include "plugins/files/text/tokenizer.h"

#include <algorithm>

#include "plugins/files/text/escapes.h"

namespace datax {
namespace {

constexpr int kNoByte = -1;

int ByteValue(char c) { return static_cast<unsigned char>(c); }

}  // namespace

Tokenizer::Tokenizer(const Dialect& dialect, bool rows_only)
    : dialect_(dialect),
      line_feed_(dialect.LineFeed()),
      carriage_return_(dialect.CarriageReturn()),
      delimiter_start_(dialect.delimiter.empty() ? kNoByte : ByteValue(dialect.delimiter.front())),
      one_byte_delimiter_(dialect.delimiter.size() == 1 ? delimiter_start_ : kNoByte),
      quote_(dialect.quote ? ByteValue(*dialect.quote) : kNoByte),
      backslash_(dialect.backslash_escapes ? '\\' : kNoByte),
      skips_delimiters_(rows_only && dialect.delimiter.size() == 1),
      marks_(dialect.Marks(!skips_delimiters_)),
      fields_(16) {}

void Tokenizer::Start(Buffer& text, size_t begin, bool last) {
  text_ = text.data();
  size_ = text.size();
  last_ = last;
  position_ = begin;
  text_[size_] = line_feed_;
  cursor_ = {begin, marks_.FindIn64(text_ + begin)};
}

// `position` is at most the text's size.
void Tokenizer::SkipMarksBefore(size_t position) {
  const size_t distance = position - cursor_.block;
  if (distance < 64) {
    cursor_.found &= ~uint64_t{0} << distance;
  } else {
    cursor_ = {position, marks_.FindIn64(text_ + position)};
  }
}

void Tokenizer::CountLineBreakAt(size_t at) {
  if (text_[at] == line_feed_ || (text_[at] == carriage_return_ && text_[at + 1] != line_feed_)) ++line_breaks_;
}

bool Tokenizer::OpensField(size_t quote, size_t field_begin) const {
  while (quote > field_begin && IsPadding(text_[quote - 1])) --quote;
  return quote == field_begin || (skips_delimiters_ && ByteValue(text_[quote - 1]) == delimiter_start_);
}

void Tokenizer::SkipEscaped(size_t backslash) {
  if (backslash + 1 == size_) return;
  CountLineBreakAt(backslash + 1);
  SkipMarksBefore(backslash + 2);
}

// Returns false if the text ends before the closing quote.
bool Tokenizer::ScanQuoted(size_t open) {
  const int64_t line_breaks_before = line_breaks_;
  bool has_escapes = false;
  for (size_t at = NextMark(); at != size_; at = NextMark()) {
    const int byte = ByteValue(text_[at]);
    if (byte == quote_) {
      if (ByteValue(text_[at + 1]) != quote_) {
        if (!skips_delimiters_) quoted_.push_back({field_count_, open, at, has_escapes});
        return true;
      }
      has_escapes = true;
      NextMark();
    } else if (byte == backslash_) {
      has_escapes = true;
      SkipEscaped(at);
    } else {
      CountLineBreakAt(at);
    }
  }
  open_quote_ = line_breaks_before;
  row_end_ = size_;
  return false;
}

Tokenizer::Outcome Tokenizer::EndRowAt(size_t at) {
  row_end_ = at;
  const bool is_return = text_[at] != line_feed_;
  // A line feed may yet follow a carriage return.
  if (!last_ && at + (is_return ? 1 : 0) == size_) return Outcome::kIncomplete;
  if (is_return && at + 1 < size_ && text_[at + 1] == line_feed_) at = NextMark();
  position_ = std::min(at + 1, size_);
  ++line_breaks_;
  return Outcome::kRow;
}

void Tokenizer::BeginRow() {
  row_begin_ = field_begin_ = position_;
  field_count_ = 0;
  line_breaks_ = 0;
  open_quote_.reset();
  quoted_.clear();
}

Tokenizer::Outcome Tokenizer::ScanRow() {
  BeginRow();
  for (;;) {
    // Nearly all the time goes here, so the loop works on copies that can stay in registers.
    const char* const text = text_;
    const int delimiter = one_byte_delimiter_;
    Cursor cursor = cursor_;
    size_t begin = field_begin_;
    Cell* field = fields_.data() + field_count_;
    const Cell* const last_field = &fields_.back();
    size_t at = cursor.Next(marks_, text);
    for (; ByteValue(text[at]) == delimiter && field != last_field; at = cursor.Next(marks_, text)) {
      *field++ = Cell::OfSpan(begin, at - begin);
      begin = at + 1;
    }
    cursor_ = cursor;
    field_begin_ = begin;
    field_count_ = static_cast<size_t>(field - fields_.data());

    const int byte = ByteValue(text[at]);
    if (IsLineEnd(text[at])) {
      fields_[field_count_++] = Cell::OfSpan(begin, at - begin);
      return EndRowAt(at);
    }
    if (byte == quote_) {
      if (OpensField(at, begin) && !ScanQuoted(at)) return Outcome::kIncomplete;
    } else if (byte == backslash_) {
      if (quote_ == kNoByte) SkipEscaped(at);
    } else if (std::string_view(text + at, size_ - at).starts_with(dialect_.delimiter)) {
      if (field_count_ + 1 == kMaxColumns) return Outcome::kTooManyFields;
      if (field == last_field) fields_.resize(std::min(fields_.size() * 2, kMaxColumns));
      fields_[field_count_++] = Cell::OfSpan(begin, at - begin);
      field_begin_ = at + dialect_.delimiter.size();
      SkipMarksBefore(field_begin_);
    }
  }
}

Tokenizer::Outcome Tokenizer::ScanLine() {
  BeginRow();
  size_t at = NextMark();
  while (!IsLineEnd(text_[at])) at = NextMark();
  return EndRowAt(at);
}

size_t Tokenizer::LongestField() const {
  if (skips_delimiters_) return 0;
  size_t longest = row_end_ - field_begin_;
  for (const Cell field : fields()) longest = std::max(longest, field.length());
  return longest;
}

Cell Tokenizer::Trimmed(Cell field) const {
  size_t begin = field.offset();
  size_t end = begin + field.length();
  while (begin < end && IsPadding(text_[begin])) ++begin;
  while (begin < end && IsPadding(text_[end - 1])) --end;
  return Cell::OfSpan(begin, end - begin);
}

bool Tokenizer::Unescape(Cell& field) {
  const auto length = UnescapeInPlace({text_ + field.offset(), field.length()}, dialect_);
  field = Cell::OfSpan(field.offset(), length.value_or(0));
  return length.has_value();
}

Tokenizer::Flaw Tokenizer::Decode() {
  const std::span<Cell> row(fields_.data(), field_count_);
  if (dialect_.trims) {
    for (Cell& field : row) field = Trimmed(field);
  }
  // A quoted field still has its quotes here, so it is never taken for NULL.
  if (dialect_.null_text) {
    const std::string_view null_text = *dialect_.null_text;
    for (Cell& field : row) {
      if (std::string_view(text_ + field.offset(), field.length()) == null_text) field = kNull;
    }
  }
  Flaw flaw = Flaw::kNone;
  for (const QuotedField& quoted : quoted_) {
    Cell& field = row[quoted.index];
    if (field.bits == kNull.bits) continue;
    const char* const rest = text_ + quoted.close + 1;
    const char* const end = text_ + field.offset() + field.length();
    if (!std::all_of(rest, end, [&](char c) { return IsPadding(c); })) {
      flaw = Flaw::kTextAfterQuote;
      continue;
    }
    field = Cell::OfSpan(quoted.open + 1, quoted.close - quoted.open - 1);
    if (quoted.has_escapes && !Unescape(field)) flaw = Flaw::kBadEscape;
  }
  if (backslash_ != kNoByte && quote_ == kNoByte) {
    for (Cell& field : row) {
      if (field.bits != kNull.bits && !Unescape(field)) flaw = Flaw::kBadEscape;
    }
  }
  return flaw;
}

}  // namespace datax
