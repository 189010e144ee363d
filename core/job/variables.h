#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/json.h"

namespace datax {

// The values of a job's ${name} and $name.
class Variables {
 public:
  void Set(std::string name, std::string value);
  // Gives way to a value that is already set.
  void SetDefault(std::string name, std::string value);
  // Takes each -Dname=value from DataX's `-p` text, in which quotes group words as in a shell.
  // Other words are refused, unless `among_jvm_options`. As in DataX, a blank value is no value.
  void SetFromParams(std::string_view params, bool among_jvm_options = false);
  // Takes a file of name=value lines.
  void SetFromFile(const std::string& path);
  // Lets ${name}, but never a bare $name, fall back on the environment.
  void UseEnvironment() { uses_environment_ = true; }

  // Fills in every string of `document`. A value goes in as text and is not searched for more variables.
  // Throws if a ${name} has no value; a $name without one stays as it is.
  void Resolve(Json& document) const;
  // Fills in only the variables that stand outside quotes, since they shape the document. One without a value
  // becomes the string "${name}".
  void ResolveUnquoted(Json& document) const;

  const std::map<std::string, std::string>& values() const { return values_; }

 private:
  class Resolver;

  std::optional<std::string> Find(const std::string& name, bool braced) const;

  std::map<std::string, std::string> values_;
  bool uses_environment_ = false;
};

// A ${name} or $name in a text.
struct VariableUse {
  size_t begin = 0;
  size_t end = 0;
  std::string name;
  bool braced = false;
};
std::vector<VariableUse> FindVariables(std::string_view text);

}  // namespace datax
