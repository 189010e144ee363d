#include "plugins/mysql/driver.h"

DATAX_PLUGIN(datax::sql::MakeWriterPlugin(datax::mysql::MysqlDriver()))
