#include "plugins/postgresql/driver.h"

DATAX_PLUGIN(datax::sql::MakeReaderPlugin(datax::pg::TheDriver()))
