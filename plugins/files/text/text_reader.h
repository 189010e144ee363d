#pragma once

#include <string>
#include <vector>

#include "core/plugin/reader.h"
#include "plugins/files/text/read_options.h"

namespace datax {

// Turns rows of `width` fields into batches of the chosen columns. Keeps references to its arguments.
class TextReader : private DirtySink {
 public:
  TextReader(const ReadOptions& options, size_t width, const ColumnFormats& formats, DirtySink& dirty);

  // `in` is UTF-8, and starts and ends between rows.
  void Read(InputStream& in, const std::string& name, TextStart start, BatchSink& out);
  // Throws if a constant does not fit its type.
  static void CheckConstants(const ReadOptions& options, const ColumnFormats& formats);

 private:
  void Report(const DirtyRow& row) override;

  void StartBatch(Batch& batch, const std::string& origin);
  void TakeRow(RowReader& rows, Batch& batch);
  void Refuse(const RowReader& rows, const Batch& batch, std::string reason);
  void CastColumns(Batch& batch);

  const ReadOptions& options_;
  size_t width_;
  const ColumnFormats& formats_;
  DirtySink& dirty_;
  std::vector<ColumnChoice> columns_;
  Schema text_schema_;
  // For each column, its field's index; constants follow the fields.
  std::vector<size_t> sources_;
  std::vector<Cell> constants_;
  // The size of a row of nothing but delimiters, if such a row is dirty.
  std::optional<size_t> hollow_row_size_;
  bool header_is_next_ = false;
  // The line of the file's first row: 0 until it is seen, and -1 if that row is known not to be a header.
  int64_t first_line_ = 0;
};

}  // namespace datax
