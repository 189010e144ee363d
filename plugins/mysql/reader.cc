#include "plugins/mysql/driver.h"

DATAX_PLUGIN(datax::sql::MakeReaderPlugin(datax::mysql::MysqlDriver()))
