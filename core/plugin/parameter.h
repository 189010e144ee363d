#pragma once

#include <string>
#include <vector>

namespace datax {

// One key of a plugin's `parameter` object. Checks, masking, templates and the reference all come from these.
struct Parameter {
  enum class Use {
    kOptional,
    kRequired,
    // DataX reads it, and it has no meaning here.
    kIgnored,
  };

  // Dots lead into objects and lists of objects: "connection.jdbcUrl". The keys inside a parameter are checked only
  // if some of them are declared.
  std::string name;
  Use use = Use::kOptional;
  // JSON text for `datax template`. Empty leaves the key out.
  std::string example;
  // A sentence or two of Markdown, with the default.
  std::string help;
  bool secret = false;
  // It does not decide which rows go where, so it may change before a resume. Nor does a kIgnored one.
  bool outside_identity = false;
};

using Parameters = std::vector<Parameter>;

inline Parameters operator+(Parameters first, const Parameters& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

}  // namespace datax
