#pragma once

#include <libpq-fe.h>

#include "plugins/sql/sql_error.h"

namespace datax::pg {

// `result` may be null.
sql::SqlError ErrorOf(PGconn* connection, const PGresult* result);

// For a connection that was being made with verbose errors.
sql::SqlError ConnectErrorOf(PGconn* connection);

}  // namespace datax::pg
