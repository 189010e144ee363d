#include "plugins/sql/load_order.h"

#include <algorithm>
#include <map>

#include "core/base/strings.h"
#include "plugins/sql/sql_text.h"

namespace datax::sql {

std::vector<int> RankByForeignKeys(Connection& connection, const std::vector<std::string>& tables) {
  std::vector<int> ranks(tables.size());
  if (tables.size() == 1) return ranks;
  std::multimap<std::string, size_t> positions;
  for (size_t i = 0; i < tables.size(); ++i) positions.emplace(BareName(tables[i]), i);
  std::vector<bool> seen(tables.size());
  const auto visit = [&](const auto& self, size_t child) -> void {
    if (seen[child]) return;
    seen[child] = true;
    for (const Row& parent : connection.Query(connection.ParentsQuery(tables[child]))) {
      for (auto [match, end] = positions.equal_range(ToLower(*parent[0])); match != end; ++match) {
        if (match->second == child) continue;
        self(self, match->second);
        ranks[child] = std::max(ranks[child], ranks[match->second] + 1);
      }
    }
  };
  for (size_t i = 0; i < tables.size(); ++i) visit(visit, i);
  return ranks;
}

}  // namespace datax::sql
