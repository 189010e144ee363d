#include "plugins/files/text/row_reader.h"

#include <algorithm>
#include <utility>

#include "core/base/utf8.h"

namespace datax {

RowReader::RowReader(InputStream& in, const Dialect& dialect, std::string name, TextStart start, bool rows_only)
    : in_(in),
      dialect_(dialect),
      name_(std::move(name)),
      tokenizer_(dialect, rows_only),
      may_have_bom_(start.is_file_start),
      lines_to_skip_(start.skipped_lines),
      next_line_(start.line) {}

void RowReader::ReadMore(size_t bytes) {
  if (ended_ || bytes == 0) return;
  char* const out = buffer_->Reserve(bytes);
  const size_t count = in_.Read(out, bytes);
  buffer_->EndAt(out + count);
  bytes_read_ += static_cast<int64_t>(count);
  ended_ = count < bytes;
}

void RowReader::Load(Buffer& buffer, size_t bytes) {
  buffer_ = &buffer;
  load_begin_ = buffer.size();
  valid_until_ = 0;
  bytes = std::max({bytes, carried_.size(), kUtf8Bom.size()});
  buffer.Reserve(bytes);
  buffer.Append(carried_.view());
  ReadMore(bytes - carried_.size());
  buffer_offset_ = bytes_read_ - static_cast<int64_t>(buffer.size());
  if (std::exchange(may_have_bom_, false) && buffer.view().substr(load_begin_).starts_with(kUtf8Bom)) {
    load_begin_ += kUtf8Bom.size();
  }
  tokenizer_.Start(buffer, load_begin_, ended_);
}

bool RowReader::Next() {
  constexpr size_t kLargestStep = size_t{32} << 20;
  for (;;) {
    const size_t begin = tokenizer_.position();
    if (begin == buffer_->size()) return false;
    const bool skipped = lines_to_skip_ > 0 || (dialect_.skips_comments && buffer_->data()[begin] == dialect_.comment);
    const auto outcome = skipped ? tokenizer_.ScanLine() : tokenizer_.ScanRow();
    if (outcome != Tokenizer::Outcome::kRow || text().size() > kMaxFieldBytes) [[unlikely]] {
      CheckLimits(outcome);
    }
    if (outcome == Tokenizer::Outcome::kRow) {
      row_line_ = next_line_;
      next_line_ += tokenizer_.line_breaks();
      if (!skipped) return true;
      if (lines_to_skip_ > 0) --lines_to_skip_;
    } else if (begin == load_begin_) {
      ReadMore(std::min(buffer_->size() - begin, kLargestStep));
      tokenizer_.Start(*buffer_, begin, ended_);
    } else {
      return false;
    }
  }
}

void RowReader::CheckLimits(Tokenizer::Outcome outcome) const {
  if (outcome == Tokenizer::Outcome::kTooManyFields) {
    throw Fatal("{} line {}: the row has more than the limit of {} fields", name_, next_line_, kMaxColumns);
  }
  const auto open_quote = tokenizer_.open_quote();
  const int64_t line = next_line_ + open_quote.value_or(0);
  if (open_quote && ended_) {
    throw Fatal(
        "{} line {}: a quote opens a field and is never closed (if quotes have no meaning in this file, set "
        "csvReaderConfig.useTextQualifier to false)",
        name_, line);
  }
  // The largest value may stand in quotes.
  const bool long_field = tokenizer_.LongestField() > kMaxFieldBytes + 2;
  if (long_field || text().size() > kMaxRowBytes) {
    throw Fatal("{} line {}: {} is larger than the limit of {} MiB{}", name_, line, long_field ? "a field" : "the row",
                (long_field ? kMaxFieldBytes : kMaxRowBytes) >> 20, open_quote ? ", or a quote is never closed" : "");
  }
}

void RowReader::Unload() {
  carried_.Clear();
  carried_.Append(buffer_->view().substr(tokenizer_.position()));
  buffer_->Truncate(tokenizer_.position());
}

bool RowReader::IsBlank() const {
  return std::ranges::all_of(text(), [&](char c) { return tokenizer_.IsPadding(c); });
}

bool RowReader::IsValidUtf8() {
  const auto begin = static_cast<size_t>(text().data() - buffer_->data());
  const size_t end = begin + text().size();
  // One pass covers all the rows up to the next bad byte.
  if (end > valid_until_) valid_until_ = begin + ValidUtf8Prefix(buffer_->view().substr(begin));
  return end <= valid_until_;
}

}  // namespace datax
