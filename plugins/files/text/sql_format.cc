#include "core/base/strings.h"
#include "plugins/files/text/text_writer.h"

namespace datax {
namespace {

class SqlFormat final : public RowFormat {
 public:
  explicit SqlFormat(const WriteOptions& options)
      : options_(options),
        // MySQL, the one database that quotes names with backticks, reads a backslash in a string as an escape.
        doubled_(options.name_quote == "`" ? "'\\" : "'") {
    std::vector<std::string> names;
    names.reserve(options.header.size());
    for (const std::string& name : options.header) names.push_back(QuoteName(name));
    insert_ = fmt::format("INSERT INTO {} ({}) VALUES(", QuoteName(options.table), Join(names, ","));
  }

  void BeginFile(Buffer& /*out*/) override { rows_ = 0; }

  void Append(const Batch& batch, DirtySink& /*dirty*/, Buffer& out) override {
    if (batch.width() != options_.header.size()) {
      throw Fatal("header names {} columns, but the rows have {}", options_.header.size(), batch.width());
    }
    for (size_t row = 0; row < batch.rows(); ++row) {
      out.Append(insert_);
      for (size_t index = 0; index < batch.width(); ++index) {
        const Column& column = batch.column(index);
        if (index > 0) out.Append(",");
        if (column.IsNull(row)) {
          out.Append("NULL");
        } else {
          AppendString(batch.View(column.cells[row]), out);
        }
      }
      out.Append(");");
      out.Append(options_.dialect.line_end);
      if (++rows_ % options_.rows_per_commit == 0) AppendCommit(out);
    }
  }

  void EndFile(Buffer& out) override { AppendCommit(out); }

 private:
  std::string QuoteName(const std::string& name) const {
    const std::string& quote = options_.name_quote;
    return quote.empty() ? name : quote + ReplaceAll(name, quote, quote + quote) + quote;
  }

  void AppendString(std::string_view value, Buffer& out) const {
    char* at = out.Reserve(2 * value.size() + 2);
    *at++ = '\'';
    for (const char c : value) {
      if (c == doubled_.front() || c == doubled_.back()) *at++ = c;
      *at++ = c;
    }
    *at++ = '\'';
    out.EndAt(at);
  }

  void AppendCommit(Buffer& out) const {
    out.Append("commit;");
    out.Append(options_.dialect.line_end);
  }

  const WriteOptions& options_;
  std::string_view doubled_;
  std::string insert_;
  int64_t rows_ = 0;
};

}  // namespace

std::unique_ptr<RowFormat> MakeSqlFormat(const WriteOptions& options) { return std::make_unique<SqlFormat>(options); }

}  // namespace datax
