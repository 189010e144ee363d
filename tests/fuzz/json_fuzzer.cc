// Any bytes must give a tree or an Error. Beyond that, the dialect must agree with a strict parser on strict JSON, and
// a tree must survive being written and read again.
#include <cstdlib>
#include <nlohmann/json.hpp>

#include "core/job/json_dialect.h"
#include "core/job/source_text.h"
#include "core/job/variables.h"

namespace datax {
namespace {

void Require(bool holds) {
  if (!holds) std::abort();
}

// The dialect keeps some numbers as text.
bool Agrees(const Json& ours, const Json& strict) {
  if (strict.is_number() && ours.is_string()) return Json::parse(ours.get<std::string>()) == strict;
  if (!strict.is_structured()) return ours == strict;
  return ours.type() == strict.type() && std::equal(ours.begin(), ours.end(), strict.begin(), strict.end(), Agrees);
}

bool IsShallow(std::string_view text) {
  return std::count_if(text.begin(), text.end(), [](char c) { return c == '[' || c == '{'; }) < kMaxJobDepth;
}

void Check(std::string_view bytes) {
  std::string text;
  Json document;
  try {
    text = CleanSourceText(bytes);
    document = ParseJsonDialect(text);
  } catch (const Error&) {
    Require(!IsShallow(text) || !Json::accept(text));
    return;
  }
  if (Json::accept(text)) Require(Agrees(document, Json::parse(text)));

  Variables variables;
  variables.Set("n", "1");
  variables.Set("l", R"("a", 'b')");
  variables.Set("m", R"(k: "$n")");
  variables.Set("t", text);
  try {
    variables.Resolve(document);
  } catch (const Error&) {
    return;
  }
  if (const std::string written = document.dump(); IsShallow(written)) Require(ParseJsonDialect(written) == document);
}

}  // namespace
}  // namespace datax

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  datax::Check({reinterpret_cast<const char*>(data), size});
  return 0;
}
