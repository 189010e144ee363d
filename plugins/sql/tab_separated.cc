#include "plugins/sql/tab_separated.h"

#include <algorithm>
#include <array>
#include <vector>

#include "core/data/value_text.h"

namespace datax::sql {
namespace {

// Whether any of the first `count` bytes at `text`, of which eight may be read, is a backslash or below 14.
bool MayNeedEscape(const char* text, size_t count) {
  constexpr uint64_t kOnes = 0x0101010101010101;
  uint64_t word = 0;
  std::memcpy(&word, text, sizeof word);
  const uint64_t backslashes = word ^ (kOnes * '\\');
  const uint64_t hits = (((word - kOnes * 14) & ~word) | ((backslashes - kOnes) & ~backslashes)) & (kOnes * 0x80);
  static_assert(std::endian::native == std::endian::little);
  return (count >= 8 ? hits : hits << (64 - 8 * count)) != 0;
}

char* Escape(std::string_view text, char* out) {
  static constexpr auto kEscapes = [] {
    std::array<char, 256> escapes{};
    escapes['\t'] = 't';
    escapes['\n'] = 'n';
    escapes['\r'] = 'r';
    escapes['\0'] = '0';
    escapes['\\'] = '\\';
    return escapes;
  }();
  for (size_t at = 0; at < text.size(); at += 8) {
    const size_t count = std::min<size_t>(8, text.size() - at);
    if (!MayNeedEscape(&text[at], count)) {
      std::memcpy(out, &text[at], 8);
      out += count;
      continue;
    }
    for (const char byte : text.substr(at, count)) {
      const char escape = kEscapes[static_cast<unsigned char>(byte)];
      if (escape != 0) *out++ = '\\';
      *out++ = escape != 0 ? escape : byte;
    }
  }
  return out;
}

char* Hex(std::string_view bytes, char* out) {
  constexpr std::string_view kDigits = "0123456789abcdef";
  for (const char byte : bytes) {
    *out++ = kDigits[static_cast<unsigned char>(byte) >> 4];
    *out++ = kDigits[byte & 15];
  }
  return out;
}

}  // namespace

void AppendTabSeparated(const Batch& batch, size_t begin, size_t end, const TabSeparatedStyle& style, Buffer& out) {
  const ColumnFormats iso{.zone = style.zone};
  std::vector<ValueFormatter> formatters;
  formatters.reserve(batch.width());
  for (size_t i = 0; i < batch.width(); ++i) {
    const Column& column = batch.column(i);
    const Type type = style.widens_floats && IsFloat(column.type) ? Type::kFloat64 : column.type;
    formatters.emplace_back(Column{.type = type, .instant = column.instant}, iso);
  }

  for (size_t row = begin; row < end; ++row) {
    for (size_t i = 0, width = batch.width(); i < width; ++i) {
      const Column& column = batch.column(i);
      const Cell cell = column.cells[row];
      const bool is_span = IsVariableLength(column.type);
      char* at = out.Reserve(formatters[i].longest() + (is_span ? 2 * cell.length() : 0));
      if (column.IsNull(row)) {
        *at++ = '\\';
        *at++ = 'N';
      } else if (column.type == Type::kBytes && !style.hex_prefix.empty()) {
        at = Hex(batch.View(cell), std::ranges::copy(style.hex_prefix, at).out);
      } else if (is_span) {
        at = Escape(batch.View(cell), at);
      } else if (column.type == Type::kBool) {
        *at++ = cell.bits != 0 ? '1' : '0';
      } else {
        at = formatters[i].Format(cell, at);
      }
      *at++ = i + 1 < width ? '\t' : '\n';
      out.EndAt(at);
    }
  }
}

}  // namespace datax::sql
