pkg_check_modules(MARIADB REQUIRED IMPORTED_TARGET libmariadb)
datax_add_sql_plugins(mysql PkgConfig::MARIADB)
