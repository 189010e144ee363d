#include "plugins/stream/generated_column.h"

#include <array>
#include <charconv>
#include <cmath>

#include "core/base/log.h"
#include "core/base/strings.h"
#include "core/data/convert.h"

namespace datax {
namespace {

int64_t Between(int64_t low, int64_t high, GeneratedColumn::Random& random) {
  return std::uniform_int_distribution<int64_t>(low, high)(random);
}

}  // namespace

GeneratedColumn::GeneratedColumn(const Settings& entry, std::string name) : field_{.name = std::move(name)} {
  constexpr std::array kTypes = {Type::kText,      Type::kInt64, Type::kDecimal,
                                 Type::kTimestamp, Type::kBool,  Type::kBytes};
  const std::vector<std::string> names = {"string", "long", "double", "date", "bool", "bytes"};
  const size_t choice = entry["type"].IsBlank() ? 0 : entry["type"].Choice(names);
  field_.type = kTypes.at(choice);
  field_.type_name = names[choice];

  const Settings value = entry["value"];
  const Settings range = entry["random"];
  if (!value && range.IsBlank()) throw entry.Invalid("needs a `value` or a `random`");
  is_random_ = value.IsBlank() && !range.IsBlank();
  if (is_random_) {
    SetRange(range, entry["dateFormat"]);
    return;
  }
  if (!range.IsBlank()) LogWarning("{} is ignored, because the column has a value", range.path());
  SetConstant(value, entry["dateFormat"]);
}

void GeneratedColumn::SetConstant(const Settings& value, const Settings& date_format) {
  text_ = field_.type >= Type::kText ? value.Text() : std::string(Trim(value.NonBlankText()));
  const ColumnFormats defaults;
  if (IsTemporal(field_.type)) {
    constant_ = Cell::OfInt(ParseDate(text_, value, date_format));
  } else if (ValueConverter(field_, defaults, nullptr).FromText(text_, constant_) != Misfit::kNone) {
    throw value.Invalid(fmt::format("must be a {}, not {}", field_.type_name, Excerpt(text_)));
  }
}

void GeneratedColumn::SetRange(const Settings& range, const Settings& date_format) {
  const std::vector<std::string> ends = Split(range.Text(), ',');
  if (ends.size() != 2) throw range.Invalid("must be two values with a comma between, not " + Excerpt(range.Text()));
  if (IsTemporal(field_.type)) {
    low_ = ParseDate(Trim(ends[0]), range, date_format);
    const Type first = field_.type;
    high_ = ParseDate(Trim(ends[1]), range, date_format);
    if (field_.type != first) throw range.Invalid("must have both ends in the same form");
    step_ = low_ % kMicrosPerSecond == 0 && high_ % kMicrosPerSecond == 0 ? kMicrosPerSecond : 1000;
  } else {
    // A double holds every whole number up to here.
    constexpr int64_t kExact = (int64_t{1} << 53) - 1;
    int64_t min = 0;
    int64_t max = kMaxFieldBytes;
    if (field_.type == Type::kInt64) min = kMinusInfinity, max = kInfinity;
    if (field_.type == Type::kDecimal) min = -kExact, max = kExact;
    if (field_.type == Type::kBool) max = kExact;
    const auto parse = [&](std::string_view text) {
      int64_t number = 0;
      const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
      if (error == std::errc() && end == text.end() && number >= min && number <= max) return number;
      throw range.Invalid(fmt::format("must hold whole numbers from {} to {}, not {}", min, max, Excerpt(text)));
    };
    low_ = parse(Trim(ends[0]));
    high_ = parse(Trim(ends[1]));
  }
  if (field_.type != Type::kBool && low_ > high_) throw range.Invalid("must have its lower end first");
  if (field_.type == Type::kBool && low_ == high_) low_ = high_ = 1;
}

// Also settles whether the column holds wall clocks, instants or times of day.
int64_t GeneratedColumn::ParseDate(std::string_view text, const Settings& where, const Settings& date_format) {
  const auto parsed = date_format.IsBlank() ? ParseTemporal(text) : WithContext(date_format.path(), [&] {
    return DatePattern(date_format.Text()).Parse(text);
  });
  const auto value = !parsed                       ? std::nullopt
                     : parsed->type == Type::kDate ? TimestampFrom(parsed->value, 0)
                                                   : parsed->value;
  if (!value || parsed->cut || *value == kInfinity || *value == kMinusInfinity) {
    const std::string form = date_format.IsBlank() ? "yyyy-MM-dd HH:mm:ss" : date_format.Text();
    throw where.Invalid(fmt::format("holds {}, which is not a date in the format {}", Excerpt(text), form));
  }
  field_.type = parsed->type == Type::kDate ? Type::kTimestamp : parsed->type;
  return *value;
}

Cell GeneratedColumn::Draw(Batch& batch, Random& random) const {
  if (field_.type == Type::kInt64) return Cell::OfInt(Between(low_, high_, random));
  if (field_.type == Type::kBool) return Cell::OfInt(Between(1, low_ + high_, random) > low_ ? 1 : 0);
  if (IsTemporal(field_.type)) {
    const auto steps = (static_cast<uint64_t>(high_) - static_cast<uint64_t>(low_)) / static_cast<uint64_t>(step_);
    const auto drawn = static_cast<uint64_t>(Between(0, static_cast<int64_t>(steps), random));
    return {static_cast<uint64_t>(low_) + drawn * static_cast<uint64_t>(step_)};
  }
  Buffer& arena = batch.arena();
  const size_t offset = arena.size();
  if (field_.type == Type::kDecimal) {
    const double top = std::nextafter(static_cast<double>(high_ + 1), -HUGE_VAL);
    const double value = std::uniform_real_distribution<double>(static_cast<double>(low_), top)(random);
    arena.EndAt(FormatFloat(value, false, arena.Reserve(32)));
  } else {
    constexpr std::string_view kAlphabet = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";
    const auto length = static_cast<size_t>(Between(low_, high_, random));
    char* out = arena.Reserve(length);
    // One draw gives eight characters.
    for (uint64_t i = 0, bits = 0; i < length; ++i, bits /= kAlphabet.size()) {
      if (i % 8 == 0) bits = random();
      *out++ = kAlphabet[bits % kAlphabet.size()];
    }
    arena.EndAt(out);
  }
  return Cell::OfSpan(offset, arena.size() - offset);
}

}  // namespace datax
