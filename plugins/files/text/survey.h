#pragma once

#include <functional>
#include <string>
#include <vector>

#include "plugins/files/text/read_options.h"

namespace datax {

// What a file's first rows say about it.
struct Survey {
  // The fields in a row: the count that most of the first rows have.
  size_t width = 1;
  // Empty if the columns are "*" and the file has no rows.
  Schema schema;
  size_t bytes_per_row = 1;
};

// Shows a visitor the text of one file, in UTF-8, from its start.
using TextOpener = std::function<void(const PartVisitor&)>;

// Throws if the file does not fit the options: too few fields, another delimiter, or a title above the header.
Survey SurveyText(const TextOpener& open, const ReadOptions& options);

}  // namespace datax
