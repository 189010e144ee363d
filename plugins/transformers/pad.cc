#include "core/base/utf8.h"
#include "plugins/transformers/column_step.h"
#include "plugins/transformers/growth_limit.h"

namespace datax {
namespace {

class Pad : public ColumnStep {
 public:
  Pad(const Settings& parameters, const RunContext& run)
      : ColumnStep(parameters, run, {"l or r", "length", "padding"}),
        on_left_(para(0).Choice({"l", "r"}) == 0),
        length_(CountPara(1, kLongest)) {
    const std::string unit = para(2).Text();
    if (unit.empty()) throw para(2).Invalid("must not be empty");
    std::string_view rest;
    while (padding_bytes_.size() <= length_) {
      if (rest.empty()) rest = unit;
      const size_t size = PrefixBytes(rest, 1);
      padding_ += rest.substr(0, size);
      padding_bytes_.push_back(padding_.size());
      rest.remove_prefix(size);
    }
  }

 private:
  // A full batch of such values, in characters of any size, stays within the GrowthLimit.
  static constexpr size_t kLongest = 8192;

  void ApplyToColumn(Batch& batch, DirtySink& dirty) override {
    Column& column = TextColumn(batch, dirty);
    const GrowthLimit limit(batch);
    for (size_t row = 0; row < batch.rows(); ++row) {
      const Cell whole = column.IsNull(row) ? Cell() : column.cells[row];
      Cell cell = Cell::OfSpan(whole.offset(), PrefixBytes(batch.View(whole), length_));
      if (const size_t missing = length_ - CountCharacters(batch.View(cell)); missing > 0) {
        const std::string_view padding(padding_.data(), padding_bytes_[missing]);
        limit.Check(batch, cell.length() + padding.size());
        batch.arena().Reserve(cell.length() + padding.size());
        const std::string_view text = batch.View(cell);
        cell = on_left_ ? StoreParts(batch, {padding, text}) : StoreParts(batch, {text, padding});
      }
      column.Set(row, cell);
    }
  }

  bool on_left_;
  size_t length_;
  // The padding of an empty text, and the size of its first 0, 1, 2... characters.
  std::string padding_;
  std::vector<size_t> padding_bytes_ = {0};
};

TransformerPlugin Declare() {
  return {ColumnStep::Info("Pads or cuts a text to a length", R"(["l", "10", "0"])",
                           "`l` or `r` for the side to pad, the length (at most 8192), and the text to repeat."),
          Make<Pad>};
}

}  // namespace
}  // namespace datax

DATAX_PLUGIN(datax::Declare())
