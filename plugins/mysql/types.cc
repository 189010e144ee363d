#include "plugins/mysql/types.h"

#include <algorithm>
#include <array>
#include <map>

#include "core/base/strings.h"
#include "core/data/temporal.h"
#include "plugins/mysql/server_zone.h"
#include "plugins/sql/sql_text.h"

namespace datax::mysql {
namespace {

constexpr unsigned kBinaryCharset = 63;

Field Integer(int bits, bool is_unsigned) {
  if (bits == 64) return {.type = is_unsigned ? Type::kUint64 : Type::kInt64};
  const int64_t count = int64_t{1} << bits;
  return {.type = Type::kInt64, .min = is_unsigned ? 0 : -count / 2, .max = (is_unsigned ? count : count / 2) - 1};
}

Field Bits(int count) { return count == 1 ? Field{.type = Type::kBool} : Integer(count, true); }

Field Year() { return {.type = Type::kInt64, .min = 0, .max = 2155}; }

Field Digits(Type type, int precision, int scale) {
  return {.type = type, .integer_digits = precision - scale, .scale = scale};
}

Field TemporalField(Type type, int scale) {
  const int64_t first_day = *DaysFromCivil({1, 1, 1});
  const int64_t last_day = *DaysFromCivil({9999, 12, 31});
  constexpr int64_t kLongestTime = int64_t{839} * 3600 * kMicrosPerSecond - 1;
  const auto within = [&](int64_t min, int64_t max) {
    return Field{.type = type, .min = min, .max = max, .scale = scale};
  };
  switch (type) {
    case Type::kDate: return within(first_day, last_day);
    case Type::kTime: return within(-kLongestTime, kLongestTime);
    case Type::kTimestamp: return within(first_day * kMicrosPerDay, (last_day + 1) * kMicrosPerDay - 1);
    // Up to MariaDB 11.5's limit. Other servers refuse what lies past 2038 themselves.
    default: return within(InstantOfUnixSeconds(1), InstantOfUnixSeconds(int64_t{UINT32_MAX} + 1) - 1);
  }
}

Field UnnamedResultField(const MYSQL_FIELD& column) {
  const bool is_unsigned = (column.flags & UNSIGNED_FLAG) != 0;
  const auto length = static_cast<int>(std::min<unsigned long>(column.length, Field::kAny));
  const auto scale = static_cast<int>(column.decimals);
  switch (column.type) {
    case MYSQL_TYPE_TINY: return Integer(8, is_unsigned);
    case MYSQL_TYPE_SHORT: return Integer(16, is_unsigned);
    case MYSQL_TYPE_INT24: return Integer(24, is_unsigned);
    case MYSQL_TYPE_LONG: return Integer(32, is_unsigned);
    case MYSQL_TYPE_LONGLONG: return Integer(64, is_unsigned);
    case MYSQL_TYPE_YEAR: return Year();
    case MYSQL_TYPE_BIT: return Bits(std::clamp(length, 1, 64));
    case MYSQL_TYPE_FLOAT: return {.type = Type::kFloat32};
    case MYSQL_TYPE_DOUBLE: return {.type = Type::kFloat64};
    case MYSQL_TYPE_DECIMAL:
    case MYSQL_TYPE_NEWDECIMAL:
      // The length counts the sign and the point.
      return Digits(Type::kDecimal, length - (is_unsigned ? 0 : 1) - (scale > 0 ? 1 : 0), scale);
    case MYSQL_TYPE_DATE:
    case MYSQL_TYPE_NEWDATE: return TemporalField(Type::kDate, 0);
    case MYSQL_TYPE_TIME: return TemporalField(Type::kTime, std::min(scale, 6));
    case MYSQL_TYPE_DATETIME: return TemporalField(Type::kTimestamp, std::min(scale, 6));
    case MYSQL_TYPE_TIMESTAMP: return TemporalField(Type::kInstant, std::min(scale, 6));
    case MYSQL_TYPE_JSON: return {.type = Type::kText, .type_name = "json"};
    case MYSQL_TYPE_NULL: return {.type = Type::kText};
    default: return {.type = column.charsetnr == kBinaryCharset ? Type::kBytes : Type::kText};
  }
}

Field UnnamedTableField(const std::string& declaration) {
  static const std::map<std::string, int> integer_bits = {
      {"tinyint", 8}, {"smallint", 16}, {"mediumint", 24}, {"int", 32}, {"bigint", 64}};
  static const std::map<std::string, Type> temporal_types = {
      {"date", Type::kDate}, {"time", Type::kTime}, {"datetime", Type::kTimestamp}, {"timestamp", Type::kInstant}};
  const std::string base = BaseType(declaration);
  if (base == "enum" || base == "set") return {.type = Type::kText};

  std::vector<int> sizes;
  if (const size_t open = declaration.find('('); open != std::string::npos) {
    for (const std::string& size : sql::Words(declaration.substr(open, declaration.find(')') - open))) {
      if (IsDigit(size.front())) sizes.push_back(std::stoi(size));
    }
  }
  const auto size_or = [&](size_t index, int fallback) { return index < sizes.size() ? sizes[index] : fallback; };

  if (integer_bits.contains(base)) return Integer(integer_bits.at(base), Contains(declaration, "unsigned"));
  if (temporal_types.contains(base)) return TemporalField(temporal_types.at(base), size_or(0, 0));
  if (base == "year") return Year();
  if (base == "bit") return Bits(size_or(0, 1));
  if (base == "decimal") return Digits(Type::kDecimal, size_or(0, 10), size_or(1, 0));
  if (base == "float" || base == "double") {
    const Type type = base == "float" ? Type::kFloat32 : Type::kFloat64;
    return sizes.size() == 2 ? Digits(type, sizes[0], sizes[1]) : Field{.type = type};
  }
  // These count bytes, so the server may refuse fewer characters.
  if (base == "tinytext" || base == "text") return {.type = Type::kText, .max_length = base == "text" ? 65'535 : 255};
  if (base.ends_with("char")) return {.type = Type::kText, .max_length = size_or(0, Field::kAny)};
  if (base.ends_with("binary")) return {.type = Type::kBytes, .max_length = size_or(0, Field::kAny)};
  const bool is_bytes =
      std::ranges::any_of(std::array{"blob", "vector", "geometry", "point", "linestring", "polygon", "collection"},
                          [&](const char* ending) { return base.ends_with(ending); });
  return {.type = is_bytes ? Type::kBytes : Type::kText};
}

Field Completed(Field field, std::string name, const TimeZone* zone) {
  field.name = std::move(name);
  field.allows_nan_and_infinity = field.type == Type::kText || field.type == Type::kBytes;
  if (IsTemporal(field.type)) field.instant = {.zone = zone, .shows_offset = false};
  return field;
}

}  // namespace

Schema ResultSchema(std::span<const MYSQL_FIELD> columns, const TimeZone* zone) {
  Schema schema;
  for (const MYSQL_FIELD& column : columns) schema.push_back(Completed(UnnamedResultField(column), column.name, zone));
  return schema;
}

Field TableField(std::string name, const std::string& declaration, const TimeZone* zone) {
  Field field = Completed(UnnamedTableField(declaration), std::move(name), zone);
  field.type_name = declaration;
  return field;
}

std::string BaseType(std::string_view declaration) {
  const std::string_view word = declaration.substr(0, declaration.find_first_of("( "));
  // In Oracle mode, MariaDB says mariadb_schema.date.
  return ToLower(word.substr(word.find('.') + 1));
}

std::string_view ExtendedType(const MYSQL_FIELD& column) {
  MARIADB_CONST_STRING name{};
  mariadb_field_attr(&name, &column, MARIADB_FIELD_ATTR_DATA_TYPE_NAME);
  return {name.str, name.length};
}

}  // namespace datax::mysql
