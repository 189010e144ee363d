#include "plugins/transformers/column_step.h"

namespace datax {
namespace {

class Substr : public ColumnStep {
 public:
  Substr(const Settings& parameters, const RunContext& run)
      : ColumnStep(parameters, run, {"start", "length"}), start_(CountPara(0)), length_(CountPara(1)) {}

 private:
  void ApplyToColumn(Batch& batch, DirtySink& dirty) override {
    Column& column = TextColumn(batch, dirty);
    for (size_t row = 0; row < batch.rows(); ++row) {
      if (column.IsNull(row)) continue;
      const size_t begin = StartOrReject(batch, row, start_, dirty);
      if (begin == std::string_view::npos) continue;
      Cell& cell = column.cells[row];
      cell = Cell::OfSpan(cell.offset() + begin, PrefixBytes(batch.View(cell).substr(begin), length_));
    }
  }

  size_t start_;
  size_t length_;
};

TransformerPlugin Declare() {
  return {ColumnStep::Info("Keeps a part of a text", R"(["0", "10"])",
                           "The first character to keep, counting from 0, and how many."),
          Make<Substr>};
}

}  // namespace
}  // namespace datax

DATAX_PLUGIN(datax::Declare())
