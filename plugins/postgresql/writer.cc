#include "plugins/postgresql/driver.h"

DATAX_PLUGIN(datax::sql::MakeWriterPlugin(datax::pg::TheDriver()))
