#pragma once

#include <memory>
#include <optional>

#include "core/data/column_formats.h"
#include "core/data/dirty.h"
#include "plugins/files/text/write_options.h"

namespace datax {

// Lays out the rows of one format. Every column that it is given is text.
class RowFormat {
 public:
  virtual ~RowFormat() = default;

  virtual void BeginFile(Buffer& out) = 0;
  virtual void Append(const Batch& batch, DirtySink& dirty, Buffer& out) = 0;
  virtual void EndFile(Buffer& /*out*/) {}
};

// Both keep a reference to `options`.
std::unique_ptr<RowFormat> MakeDelimitedFormat(const WriteOptions& options);
std::unique_ptr<RowFormat> MakeSqlFormat(const WriteOptions& options);

// What messages call a column.
std::string ColumnName(const WriteOptions& options, size_t index);

// Writes batches as text, one file after another. Keeps a reference to `options`.
class TextWriter {
 public:
  TextWriter(const WriteOptions& options, ColumnFormats formats);

  // `file` takes the stored bytes: encoded and compressed.
  void Begin(std::unique_ptr<OutputStream> file);
  void Write(Batch& batch, DirtySink& dirty);
  void Finish();

 private:
  void TurnIntoText(Batch& batch, size_t index, DirtySink& dirty);
  void RejectUnencodable(Batch& batch, size_t index, DirtySink& dirty);
  void Drain();

  const WriteOptions& options_;
  ColumnFormats formats_;
  std::unique_ptr<RowFormat> format_;
  std::optional<Repertoire> repertoire_;
  std::unique_ptr<OutputStream> out_;
  Buffer pending_;
};

}  // namespace datax
