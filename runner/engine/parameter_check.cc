#include "runner/engine/parameter_check.h"

#include <algorithm>

namespace datax {
namespace {

// Checks one object, whose keys are declared with `prefix` in front.
void CheckObject(const Settings& object, const Parameters& declared, const std::string& prefix,
                 std::vector<Settings>& secrets) {
  std::vector<std::string> keys;
  std::vector<std::string> parents;
  for (const Parameter& parameter : declared) {
    if (!parameter.name.starts_with(prefix)) continue;
    const std::string rest = parameter.name.substr(prefix.size());
    keys.push_back(rest.substr(0, rest.find('.')));
    if (keys.back() != rest && std::ranges::find(parents, keys.back()) == parents.end()) parents.push_back(keys.back());
  }
  // First, since a misspelt key is the likely cause of a missing one.
  object.WarnOfUnknownKeys(keys);

  for (const Parameter& parameter : declared) {
    if (!parameter.name.starts_with(prefix) || parameter.name.find('.', prefix.size()) != std::string::npos) continue;
    const Settings value = object[parameter.name.substr(prefix.size())];
    if (!value && parameter.use == Parameter::Use::kRequired) throw value.Invalid("is required");
    if (value && parameter.secret) secrets.push_back(value);
  }
  for (const std::string& parent : parents) {
    for (const Settings& item : object[parent].Items()) {
      if (item.IsObject()) CheckObject(item, declared, prefix + parent + ".", secrets);
    }
  }
}

}  // namespace

std::vector<Settings> CheckParameters(const Settings& given, const Parameters& declared) {
  std::vector<Settings> secrets;
  CheckObject(given, declared, "", secrets);
  return secrets;
}

}  // namespace datax
