#include "plugins/sqlite/driver.h"

DATAX_PLUGIN(datax::sql::MakeWriterPlugin(datax::sqlite::SqliteDriver()))
