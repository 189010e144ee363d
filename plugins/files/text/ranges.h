#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <stop_token>
#include <string>
#include <vector>

#include "plugins/files/text/read_options.h"

namespace datax {

// Whole rows of a file.
struct TextRange {
  int64_t begin = 0;
  int64_t end = 0;
  // The line at `begin`.
  int64_t line = 1;
};

inline TextStart StartOf(const TextRange& range, const ReadOptions& options) {
  return range.begin == 0 ? options.FileStart() : TextStart{.is_file_start = false, .line = range.line};
}

// A file that any thread can read from any offset.
struct SeekableFile {
  std::string name;
  int64_t size = 0;
  std::function<std::unique_ptr<InputStream>(int64_t begin, int64_t end)> open;
};

// Whether rows can be found in the stored bytes, without decompressing or decoding them.
bool CanCutIntoRanges(const ReadOptions& options);

// Cuts a file into at most `count` ranges of about one size. Only what comes before a newline tells whether it is
// inside quotes, so this reads all but the last range, on up to `threads` threads.
std::vector<TextRange> CutIntoRanges(const SeekableFile& file, const ReadOptions& options, int count, int threads,
                                     const std::stop_token& stop);

}  // namespace datax
