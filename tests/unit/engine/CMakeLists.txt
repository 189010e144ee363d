datax_add_unit_tests(datax_engine)
# Whole jobs run here too, so that the sanitizers see the plugins that need no server.
add_dependencies(engine_test streamreader txtfilereader txtfilewriter sqlitereader sqlitewriter
  dx_digest dx_filter dx_lua dx_pad dx_replace dx_substr)
