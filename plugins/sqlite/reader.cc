#include "plugins/sqlite/driver.h"

DATAX_PLUGIN(datax::sql::MakeReaderPlugin(datax::sqlite::SqliteDriver()))
