#include "plugins/sql/reader_settings.h"

#include "core/base/strings.h"
#include "plugins/sql/common_settings.h"
#include "plugins/sql/sql_text.h"
#include "plugins/sql/table_names.h"

namespace datax::sql {

ReaderSettings::ReaderSettings(const Driver& driver, const Settings& parameters)
    : where(WithoutTerminator(parameters["where"].TextOr(""))),
      split_key(Trim(parameters["splitPk"].TextOr(""))),
      session(ReadStatements(parameters["session"])),
      probes(ReadStatements(parameters["preSql"])),
      check_replica(parameters["checkSlave"].BoolOr(false)) {
  for (const Settings& connection : ReadConnections(parameters)) {
    const std::vector<std::string> tables = ExpandTables(connection["table"]);
    const std::vector<std::string> queries = ReadStatements(connection["querySql"]);
    if (tables.empty() == queries.empty()) throw connection.Invalid("must have either a table or a querySql");
    for (const std::string& table : tables) sources.push_back({connections.size(), table, "", table});
    for (const std::string& query : queries) {
      sources.push_back({connections.size(), "", query, fmt::format("querySql {}", sources.size() + 1)});
    }
    if (!tables.empty()) columns = ReadColumns(parameters);
    connections.push_back(ReadEndpoints(driver, parameters, connection, Side::kReader));
  }
}

// A line break follows each piece of the user's SQL, which may end in a comment.
std::string ReaderSettings::Select(const Source& source, const std::string& condition) const {
  if (source.table.empty()) return source.query;
  std::vector<std::string> conditions;
  if (!where.empty()) conditions.push_back(fmt::format("({}\n)", where));
  if (!condition.empty()) conditions.push_back(condition);
  return fmt::format("SELECT {}\nFROM {}\n{}{}", columns.empty() ? "*" : Join(columns, ", "), source.table,
                     conditions.empty() ? "" : "WHERE ", Join(conditions, " AND "));
}

Parameters ReaderParameters(const Dialect& dialect) {
  using enum Parameter::Use;
  return LoginParameters(dialect) +
         Parameters{
             {"connection", kRequired, "", "A list of databases, each with its tables or queries."},
             {"connection.jdbcUrl", kRequired, fmt::format(R"(["{}"])", dialect.example_url),
              "Alternatives for one database. The first that answers is used."},
             {"connection.table", kOptional, R"([""])", "Tables or views. `t_[0-31]` is a range of names."},
             {"connection.querySql", kOptional, "",
              "Queries, in place of tables. Each is one task, and ignores `column`, `where` and `splitPk`."},
             {"column", kOptional, R"(["*"])", "SQL expressions, or `[\"*\"]`. Required with `table`."},
             {"where", kOptional, R"("")", "An SQL condition."},
             {"splitPk", kOptional, "", "The column to split by, of any ordered type. By default, an indexed key."},
             {"session", kOptional, "", "Statements to run on each new connection."},
             {"preSql", kOptional, "", "Queries that must each give one row of 0, or the next `jdbcUrl` is tried."},
             {"fetchSize", kIgnored, "", "Rows always stream."},
             {"splitFactor", kIgnored, "", "Tasks are sized by the table."},
         } +
         dialect.reader_parameters;
}

}  // namespace datax::sql
