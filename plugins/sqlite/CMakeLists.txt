find_package(SQLite3 3.39 REQUIRED)
datax_add_sql_plugins(sqlite SQLite::SQLite3)
