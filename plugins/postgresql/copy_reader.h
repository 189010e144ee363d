#pragma once

#include <string>
#include <vector>

#include "core/plugin/reader.h"
#include "plugins/postgresql/link.h"
#include "plugins/postgresql/wire.h"

namespace datax::pg {

// Also checks that the user may read them.
std::vector<WireColumn> DescribeQuery(const Link& link, const std::string& query);

Schema FieldsOf(const std::vector<WireColumn>& columns);

// Streams a query's rows through a binary COPY.
void CopyOut(const Link& link, const std::string& query, const std::string& origin, BatchSink& out);

}  // namespace datax::pg
