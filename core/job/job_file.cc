#include "core/job/job_file.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "core/base/file.h"
#include "core/base/strings.h"
#include "core/job/json_dialect.h"
#include "core/job/settings.h"
#include "core/job/source_text.h"

namespace datax {
namespace {

bool IsYaml(const std::string& path, const std::string& text) {
  if (const std::string name = ToLower(path); name.ends_with(".yaml") || name.ends_with(".yml")) return true;
  if (Contains("{/", std::string_view(text).substr(LeadingSpace(text), 1))) return false;
  return Contains("\n" + text, "\njob:") || Contains("\n" + text, "\nkind:");
}

// A manifest often shares its file with a Secret or a volume claim.
Json PickJob(std::vector<Json> documents) {
  if (documents.empty()) throw Fatal("the file is empty");
  if (documents.size() == 1) return std::move(documents.front());
  if (const auto count = std::ranges::count_if(documents, IsManifest); count != 1) {
    throw Fatal("the file has {} documents, of which {} are a DataXJob; it must have one job", documents.size(), count);
  }
  return std::move(*std::ranges::find_if(documents, IsManifest));
}

void RefuseEncryptedKeys(const Json& value) {
  if (!value.is_structured()) return;
  for (auto member = value.begin(); member != value.end(); ++member) {
    if (value.is_object() && member.key().size() > 1 && member.key()[0] == '*' && IsLetter(member.key()[1])) {
      throw Fatal(
          "the key {} holds a value encrypted by DataX, which is not supported; write \"{}\": \"${{NAME}}\" and "
          "give NAME in the environment or in a file (--vars)",
          Excerpt(member.key()), member.key().substr(1));
    }
    RefuseEncryptedKeys(*member);
  }
}

Json OpenManifest(Json manifest, Variables& variables) {
  const Settings spec = Settings(std::make_shared<const Json>(std::move(manifest)), "")["spec"];
  for (const Settings& param : spec["params"].Items()) {
    if (!param["valueFrom"]) variables.SetDefault(param["name"].NonBlankText(), param["value"].TextOr(""));
  }
  Json document = {{"job", spec["job"].json()}};
  for (const char* key : {"core", "common"}) {
    if (spec[key]) document[key] = spec[key].json();
  }
  return document;
}

}  // namespace

bool IsManifest(const Json& document) { return document.contains("kind") && document["kind"] == "DataXJob"; }

Json ReadJobDocument(const std::string& path) {
  const std::string bytes = ReadFile(path, kMaxJobFileBytes);
  return WithContext(path, [&] {
    const std::string text = CleanSourceText(bytes);
    Json document = IsYaml(path, text) ? PickJob(ParseYamlDocuments(text)) : ParseJsonDialect(text);
    if (!IsManifest(document) && !document.contains("job")) {
      throw Fatal("this is not a job: it has no top-level key \"job\", and is not a DataXJob");
    }
    RefuseEncryptedKeys(document);
    return document;
  });
}

Json LoadJobFile(const std::string& path, Variables& variables) {
  Json document = ReadJobDocument(path);
  if (!IsManifest(document)) return document;
  return WithContext(path, [&] { return OpenManifest(std::move(document), variables); });
}

}  // namespace datax
