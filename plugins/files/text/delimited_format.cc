#include <algorithm>

#include "core/base/strings.h"
#include "core/base/utf8.h"
#include "plugins/files/text/byte_set.h"
#include "plugins/files/text/text_writer.h"

namespace datax {
namespace {

// Whether a reader would find `mark` too early in `value` followed by `mark`.
bool RunsInto(std::string_view value, std::string_view mark) {
  if (mark.empty()) return false;
  for (size_t overlap = 1; overlap < mark.size(); ++overlap) {
    if (value.ends_with(mark.substr(0, overlap)) && mark.starts_with(mark.substr(overlap))) return true;
  }
  return Contains(value, mark);
}

// Formats `text` and `csv`. Most values are copied and checked in one pass; the rest go through AppendWithCare.
class DelimitedFormat final : public RowFormat {
 public:
  explicit DelimitedFormat(const WriteOptions& options)
      : options_(options), dialect_(options.dialect), null_text_(*dialect_.null_text), marks_(dialect_.Marks(true)) {}

  void BeginFile(Buffer& out) override {
    for (size_t index = 0; index < options_.header.size(); ++index) {
      const std::string& name = options_.header[index];
      // Without quotes, jobs give a whole header line as one name.
      if (!AppendWithCare(name, index == 0, out)) out.Append(name);
      out.Append(index + 1 < options_.header.size() ? dialect_.delimiter : dialect_.line_end);
    }
  }

  void Append(const Batch& batch, DirtySink& dirty, Buffer& out) override {
    const size_t width = batch.width();
    const bool has_fast_path = dialect_.delimiter.size() == 1 && !options_.quotes_everything;
    for (size_t row = 0; row < batch.rows(); ++row) {
      const size_t row_begin = out.size();
      size_t index = 0;
      while (index < width) {
        if (has_fast_path) index = AppendPlainValues(batch, row, index, out);
        if (index == width || !AppendCell(batch, row, index, out)) break;
        out.Append(dialect_.delimiter);
        ++index;
      }
      if (index < width) [[unlikely]] {
        out.Truncate(row_begin);
        dirty.ReportRow(batch, row, ColumnName(options_, index), Explain(batch.View(batch.column(index).cells[row])));
        continue;
      }
      if (width > 0) out.Truncate(out.size() - dialect_.delimiter.size());
      out.Append(dialect_.line_end);
    }
  }

 private:
  // Appends values from `index` on, each with a delimiter, and returns the index of the first that needs care.
  size_t AppendPlainValues(const Batch& batch, size_t row, size_t index, Buffer& out) const {
    // Copies, since the compiler must assume that each byte written could change a member.
    const ByteSet marks = marks_;
    const char delimiter = dialect_.delimiter.front();
    const std::string_view null_text = null_text_;
    const char null_start = null_text.empty() ? '\0' : null_text.front();
    const size_t start_mask = null_text.empty() ? 0 : 0xFF;
    const char* const arena = batch.arena().data();
    const Column* const columns = &batch.column(0);
    const size_t width = batch.width();
    const char* const limit = out.data() + out.capacity();
    char* at = out.data() + out.size();
    if (index == 0 && MisleadsAtRowStart(batch.View(columns[0].cells[row]))) return 0;
    for (; index < width; ++index) {
      const Cell cell = columns[index].cells[row];
      const char* const value = arena + cell.offset();
      const size_t length = cell.length();
      if (length + null_text.size() >= static_cast<size_t>(limit - at)) break;
      if (length == 0 && columns[index].IsNull(row)) {
        at = std::copy(null_text.begin(), null_text.end(), at);
        *at++ = delimiter;
        continue;
      }
      // One test, since values of that length are common and would make a branch of its own hard to predict.
      const bool may_be_null_text = ((length ^ null_text.size()) | ((*value ^ null_start) & start_mask)) == 0;
      if (may_be_null_text && null_text == batch.View(cell)) break;
      size_t done = 0;
      uint32_t found = 0;
      for (; length - done > ByteSet::kWidth; done += ByteSet::kWidth) {
        found |= marks.Find(value + done);
        std::memcpy(at + done, value + done, ByteSet::kWidth);
      }
      found |= marks.Find(value + done) & ((1U << (length - done)) - 1);
      std::memcpy(at + done, value + done, ByteSet::kWidth);
      if (found != 0) break;
      at += length;
      *at++ = delimiter;
    }
    out.EndAt(at);
    return index;
  }

  bool AppendCell(const Batch& batch, size_t row, size_t index, Buffer& out) const {
    const Column& column = batch.column(index);
    if (!column.IsNull(row)) return AppendWithCare(batch.View(column.cells[row]), index == 0, out);
    out.Append(null_text_);
    return true;
  }

  // It could be taken for a blank line, a comment or a byte order mark.
  bool MisleadsAtRowStart(std::string_view value) const {
    return value.empty() || value.front() == dialect_.comment || value.starts_with(kUtf8Bom);
  }

  bool BreaksItsRow(std::string_view value) const {
    if (RunsInto(value, dialect_.delimiter) || RunsInto(value, dialect_.line_end)) return true;
    return dialect_.EndsRowsAtNewlines() && (Contains(value, "\n") || Contains(value, "\r"));
  }

  // Returns false if the value cannot be written so that it reads back.
  bool AppendWithCare(std::string_view value, bool starts_row, Buffer& out) const {
    if (dialect_.quote) {
      const bool needs_quotes = options_.quotes_everything || BreaksItsRow(value) || value == null_text_ ||
                                value.find(*dialect_.quote) != std::string_view::npos ||
                                (dialect_.backslash_escapes && Contains(value, "\\")) ||
                                (starts_row && MisleadsAtRowStart(value));
      needs_quotes ? AppendQuoted(value, out) : out.Append(value);
      return true;
    }
    const size_t begin = out.size();
    if (dialect_.backslash_escapes) {
      AppendEscaped(value, out);
    } else if (!BreaksItsRow(value)) {
      out.Append(value);
    } else {
      return false;
    }
    // An empty nullFormat without quotes asks for NULL and empty text to look alike.
    if (null_text_.empty() || out.view().substr(begin) != null_text_) return true;
    out.Truncate(begin);
    return false;
  }

  void AppendQuoted(std::string_view value, Buffer& out) const {
    const char quote = *dialect_.quote;
    const char escape = dialect_.backslash_escapes ? '\\' : quote;
    char* at = out.Reserve(2 * value.size() + 2);
    *at++ = quote;
    if (value.find(quote) == std::string_view::npos && !dialect_.backslash_escapes) {
      at = std::copy(value.begin(), value.end(), at);
    } else {
      for (const char c : value) {
        if (c == quote || c == escape) *at++ = escape;
        *at++ = c;
      }
    }
    *at++ = quote;
    out.EndAt(at);
  }

  void AppendEscaped(std::string_view value, Buffer& out) const {
    const auto marks = dialect_.Marks(true);
    char* at = out.Reserve(2 * value.size());
    for (const char c : value) {
      if (std::ranges::find(marks, c) != marks.end()) *at++ = '\\';
      *at++ = c;
    }
    out.EndAt(at);
  }

  std::string Explain(std::string_view value) const {
    return fmt::format(R"({} {}, which only quotes could keep apart; use "fileFormat": "csv" or another {})",
                       Excerpt(value), BreaksItsRow(value) ? "holds a delimiter or a line break" : "reads like NULL",
                       BreaksItsRow(value) ? "delimiter" : "nullFormat");
  }

  const WriteOptions& options_;
  const Dialect& dialect_;
  std::string_view null_text_;
  ByteSet marks_;
};

}  // namespace

std::unique_ptr<RowFormat> MakeDelimitedFormat(const WriteOptions& options) {
  return std::make_unique<DelimitedFormat>(options);
}

}  // namespace datax
