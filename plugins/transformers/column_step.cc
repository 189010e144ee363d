#include "plugins/transformers/column_step.h"

#include <algorithm>

#include "core/base/strings.h"
#include "core/base/utf8.h"
#include "core/data/cast.h"

namespace datax {

PluginInfo ColumnStep::Info(std::string summary, std::string paras_example, std::string paras_help) {
  using enum Parameter::Use;
  return {std::move(summary),
          {{"columnIndex", kRequired, "0", "The column, counting from 0."},
           {"paras", kRequired, std::move(paras_example), std::move(paras_help)}}};
}

ColumnStep::ColumnStep(const Settings& parameters, const RunContext& run, const std::vector<std::string>& para_names)
    : index_setting_(parameters["columnIndex"]),
      index_(static_cast<size_t>(index_setting_.Integer(0, kMaxColumns - 1))),
      paras_(parameters["paras"].Items()),
      formats_(run.formats) {
  if (paras_.size() == para_names.size()) return;
  throw parameters["paras"].Invalid(
      fmt::format("must list {} values ({}), not {}", para_names.size(), Join(para_names, ", "), paras_.size()));
}

void ColumnStep::Describe(Schema& schema) const {
  CheckWidth(schema.size());
  DescribeColumn(schema[index_]);
}

void ColumnStep::Apply(Batch& batch, DirtySink& dirty) {
  if (batch.rows() == 0) return;
  CheckWidth(batch.width());
  ApplyToColumn(batch, dirty);
  batch.RemoveDropped();
}

void ColumnStep::DescribeColumn(Field& field) const { field = {.name = field.name}; }

size_t ColumnStep::CountPara(size_t position, size_t max) const {
  return static_cast<size_t>(para(position).Integer(0, static_cast<int64_t>(max)));
}

Column& ColumnStep::TextColumn(Batch& batch, DirtySink& dirty) const {
  CastColumn(batch, index_, {.name = std::to_string(index_)}, formats_, dirty);
  return batch.column(index_);
}

void ColumnStep::Reject(Batch& batch, size_t row, DirtySink& dirty, std::string reason) const {
  dirty.Reject(batch, row, std::to_string(index_), std::move(reason));
}

size_t ColumnStep::StartOrReject(Batch& batch, size_t row, size_t start, DirtySink& dirty) const {
  const std::string_view text = batch.View(batch.column(index_).cells[row]);
  const size_t offset = PrefixBytes(text, start);
  if (offset < text.size() || CountCharacters(text) == start) return offset;
  Reject(batch, row, dirty, fmt::format("{} ends before the transformer's start, {}", Excerpt(text), start));
  return std::string_view::npos;
}

void ColumnStep::CheckWidth(size_t width) const {
  if (index_ < width) return;
  throw index_setting_.Invalid(fmt::format("is {}, but the rows have {} columns, counted from 0", index_, width));
}

size_t PrefixBytes(std::string_view text, size_t count) {
  if (count >= text.size()) return text.size();
  size_t at = 0;
  for (; at < text.size(); ++at) {
    if (!IsUtf8Continuation(text[at]) && count-- == 0) break;
  }
  return at;
}

Cell StoreParts(Batch& batch, std::initializer_list<std::string_view> parts) {
  Buffer& arena = batch.arena();
  const size_t offset = arena.size();
  for (const std::string_view part : parts) arena.EndAt(std::ranges::copy(part, arena.Reserve(part.size())).out);
  return Cell::OfSpan(offset, arena.size() - offset);
}

}  // namespace datax
