find_package(CLI11 REQUIRED)
find_package(cpprestsdk REQUIRED)
find_package(OpenSSL REQUIRED)
find_package(prometheus-cpp REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cc)
list(REMOVE_ITEM sources ${CMAKE_CURRENT_SOURCE_DIR}/main.cc)
add_library(datax_operator_lib STATIC ${sources})
target_link_libraries(datax_operator_lib
  PUBLIC datax::core
  PRIVATE civetweb::civetweb-cpp cpprestsdk::cpprest OpenSSL::SSL prometheus-cpp::core)
# cpprestsdk's U() macro breaks fmt.
target_compile_definitions(datax_operator_lib PRIVATE _TURN_OFF_PLATFORM_STRING)

add_executable(datax-operator main.cc)
target_link_libraries(datax-operator PRIVATE datax_operator_lib CLI11::CLI11)
install(TARGETS datax-operator RUNTIME DESTINATION bin)
