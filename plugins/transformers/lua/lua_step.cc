#include "core/plugin/plugin.h"
#include "plugins/transformers/growth_limit.h"
#include "plugins/transformers/lua/binding.h"
#include "plugins/transformers/lua/result_rows.h"
#include "plugins/transformers/lua/sandbox.h"

namespace datax {
namespace {

class LuaStep : public Transformer {
 public:
  LuaStep(const Settings& parameters, const RunContext& run)
      : record_(run.formats.zone), results_(run.formats.zone), sandbox_(run.stop) {
    const Settings code = parameters["code"];
    // On the first line, so that errors give the user's line numbers.
    const std::string source = "local record = ...; " + code.NonBlankText();
    WithContext(code.path() + " is not valid Lua", [&] { sandbox_.Load(source, "code"); });
    record_.Push(sandbox_.lua());
  }

  void Describe(Schema& schema) const override { schema.clear(); }

  void Apply(Batch& batch, DirtySink& dirty) override {
    const GrowthLimit limit(batch);
    results_.Clear();
    for (size_t row = 0; row < batch.rows(); ++row) {
      const size_t arena_size = batch.arena().size();
      if (Keeps(batch, row, dirty)) {
        results_.Add(record_.slots(), batch, row);
        limit.Check(batch, results_.memory_bytes());
      } else {
        batch.arena().Truncate(arena_size);
      }
    }
    results_.MoveInto(batch);
  }

 private:
  // Where the two stay on Lua's stack.
  static constexpr int kFunction = 1;
  static constexpr int kRecord = 2;

  bool Keeps(Batch& batch, size_t row, DirtySink& dirty) {
    lua_State* lua = sandbox_.lua();
    record_.Load(batch, row);
    lua_settop(lua, kRecord);
    lua_pushvalue(lua, kFunction);
    lua_pushvalue(lua, kRecord);
    const auto failure = sandbox_.Call();
    if (!failure && lua_rawequal(lua, kRecord + 1, kRecord) != 0) return true;
    // Returning nothing is not taken for nil, or a forgotten `return record` would drop every row in silence.
    if (failure || !lua_isnil(lua, kRecord + 1)) {
      dirty.ReportRow(batch, row, "", "dx_lua: " + failure.value_or("the code must `return record` or `return nil`"));
    }
    return false;
  }

  Record record_;
  ResultRows results_;
  Sandbox sandbox_;
};

TransformerPlugin Declare() {
  Parameters parameters = {
      {"code", Parameter::Use::kRequired, R"("return record")",
       "The body of a Lua 5.4 function of `record`. It returns `record`, or `nil` to drop the row."}};
  return {{"Changes or drops rows with a Lua script", std::move(parameters)}, Make<LuaStep>};
}

}  // namespace
}  // namespace datax

DATAX_PLUGIN(datax::Declare())
