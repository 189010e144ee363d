#pragma once

#include <initializer_list>
#include <string>
#include <vector>

#include "core/plugin/plugin.h"

namespace datax {

// A transformer that DataX configures with `columnIndex` and `paras`.
class ColumnStep : public Transformer {
 public:
  static PluginInfo Info(std::string summary, std::string paras_example, std::string paras_help);

  void Describe(Schema& schema) const final;
  void Apply(Batch& batch, DirtySink& dirty) final;

 protected:
  // `para_names` says how many `paras` there must be.
  ColumnStep(const Settings& parameters, const RunContext& run, const std::vector<std::string>& para_names);

  // By default the column becomes text.
  virtual void DescribeColumn(Field& field) const;
  virtual void ApplyToColumn(Batch& batch, DirtySink& dirty) = 0;

  size_t index() const { return index_; }
  const Settings& para(size_t position) const { return paras_[position]; }
  size_t CountPara(size_t position, size_t max = INT32_MAX) const;
  const ColumnFormats& formats() const { return formats_; }

  // Turns the column into text, and returns it. Bytes that are not UTF-8 make their row dirty.
  Column& TextColumn(Batch& batch, DirtySink& dirty) const;
  void Reject(Batch& batch, size_t row, DirtySink& dirty, std::string reason) const;
  // Where the character at `start` begins. Rejects the row, and returns npos, if the text is shorter than that.
  size_t StartOrReject(Batch& batch, size_t row, size_t start, DirtySink& dirty) const;

 private:
  void CheckWidth(size_t width) const;

  Settings index_setting_;
  size_t index_;
  std::vector<Settings> paras_;
  const ColumnFormats& formats_;
};

// The byte length of the first `count` characters of `text`, or of all if it has fewer.
size_t PrefixBytes(std::string_view text, size_t count);

// Stores the parts as one value. They may lie in the arena, if room for them all was reserved before they were viewed.
Cell StoreParts(Batch& batch, std::initializer_list<std::string_view> parts);

}  // namespace datax
