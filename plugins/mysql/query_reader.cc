#include "plugins/mysql/query_reader.h"

#include <algorithm>

#include "plugins/mysql/instant_hints.h"
#include "plugins/mysql/row_decoder.h"
#include "plugins/mysql/statement.h"
#include "plugins/mysql/types.h"

namespace datax::mysql {
namespace {

// Finding a zone can take a while, so it is null unless needed. A procedure's columns are unknown until it runs.
const ServerZone* ZoneFor(Link& link, const Statement& statement) {
  const auto columns = statement.fields();
  const bool is_needed = columns.empty() || std::ranges::count(columns, MYSQL_TYPE_TIMESTAMP, &MYSQL_FIELD::type) > 0;
  return is_needed ? &ServerZone::Of(link) : nullptr;
}

}  // namespace

Schema DescribeQuery(Link& link, const std::string& query) {
  const Statement statement(link, query);
  return ResultSchema(statement.fields(), ZoneFor(link, statement));
}

void ReadQuery(Link& link, const std::string& query, const std::string& origin, BatchSink& out, DirtySink& dirty) {
  auto statement = std::make_unique<Statement>(link, query);
  const ServerZone* zone = ZoneFor(link, *statement);
  std::vector<size_t> hinted;
  if (zone != nullptr && zone->HasChanges()) hinted = AddInstantHints(link, query, statement);
  statement->Execute();

  RowDecoder decoder(link, zone, statement->fields(), hinted);
  int64_t position = 0;
  for (bool more = true; more; out.Send()) {
    Batch& batch = out.batch();
    batch.Reset(decoder.schema(), origin);
    while (more && !out.IsFull(batch)) {
      const std::string_view packet = statement->NextRow();
      more = !packet.empty();
      if (more) decoder.Decode(packet, ++position, batch, dirty);
    }
  }
}

}  // namespace datax::mysql
