file(GLOB sources CONFIGURE_DEPENDS *.cc)
add_library(datax_sql STATIC ${sources})
target_link_libraries(datax_sql PUBLIC datax::core)
