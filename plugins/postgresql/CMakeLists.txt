pkg_check_modules(LIBPQ REQUIRED IMPORTED_TARGET libpq)
datax_add_sql_plugins(postgresql PkgConfig::LIBPQ)
