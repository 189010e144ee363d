find_package(CLI11 REQUIRED)
find_package(OpenSSL REQUIRED)
find_package(prometheus-cpp REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS engine/*.cc)
add_library(datax_engine STATIC ${sources})
target_link_libraries(datax_engine PUBLIC datax::core PRIVATE ${CMAKE_DL_LIBS})

file(GLOB sources CONFIGURE_DEPENDS pod/*.cc)
add_library(datax_pod STATIC ${sources})
target_link_libraries(datax_pod
  PUBLIC datax_engine
  PRIVATE prometheus-cpp::core civetweb::civetweb-cpp civetweb::civetweb OpenSSL::Crypto)

file(GLOB sources CONFIGURE_DEPENDS cli/*.cc)
add_executable(datax ${sources})
target_link_libraries(datax PRIVATE datax_pod CLI11::CLI11)
install(TARGETS datax RUNTIME DESTINATION bin)

configure_file(cli/datax.py ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/datax.py COPYONLY)
install(PROGRAMS cli/datax.py DESTINATION bin)
