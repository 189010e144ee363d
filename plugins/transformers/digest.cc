#include "plugins/transformers/column_step.h"
#include "plugins/transformers/hex_digest.h"

namespace datax {
namespace {

class Digest : public ColumnStep {
 public:
  Digest(const Settings& parameters, const RunContext& run)
      : ColumnStep(parameters, run, {"md5 or sha1", "toLowerCase or toUpperCase"}),
        kind_(para(0).Choice({"md5", "sha1"}) == 0 ? DigestKind::kMd5 : DigestKind::kSha1),
        upper_case_(para(1).Choice({"toLowerCase", "toUpperCase"}) == 1) {}

 private:
  void ApplyToColumn(Batch& batch, DirtySink& dirty) override {
    Column& column = batch.column(index()).type == Type::kBytes ? batch.column(index()) : TextColumn(batch, dirty);
    for (size_t row = 0; row < batch.rows(); ++row) {
      const HexDigest digest(kind_, column.IsNull(row) ? "" : batch.View(column.cells[row]), upper_case_);
      column.Set(row, batch.Store(digest.view()));
    }
    column.type = Type::kText;
  }

  DigestKind kind_;
  bool upper_case_;
};

TransformerPlugin Declare() {
  return {ColumnStep::Info("Replaces a value with its MD5 or SHA-1", R"(["md5", "toLowerCase"])",
                           "`md5` or `sha1`, and `toLowerCase` or `toUpperCase`."),
          Make<Digest>};
}

}  // namespace
}  // namespace datax

DATAX_PLUGIN(datax::Declare())
