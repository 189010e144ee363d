#pragma once

#include <mysql.h>

#include <span>
#include <string>

#include "core/data/types.h"

namespace datax::mysql {

// The columns of a result in a session that has this zone.
Schema ResultSchema(std::span<const MYSQL_FIELD> columns, const TimeZone* zone);

// A column whose type SHOW COLUMNS gives as `declaration`, such as "decimal(9,2) unsigned".
Field TableField(std::string name, const std::string& declaration, const TimeZone* zone);

// The first word of a declaration.
std::string BaseType(std::string_view declaration);

// MariaDB's own name for a type that it sends as text or bytes, such as "uuid". Otherwise empty.
std::string_view ExtendedType(const MYSQL_FIELD& column);

}  // namespace datax::mysql
