cmake_minimum_required(VERSION 3.25)
project(datax VERSION 0.1.0 DESCRIPTION "Bulk data copy between databases and files" LANGUAGES CXX)

option(DATAX_BUILD_OPERATOR "Build datax-operator" ON)
option(DATAX_BUILD_TESTS "Build the unit tests" ON)
option(DATAX_WERROR "Treat compiler warnings as errors" OFF)
set(DATAX_SANITIZE "" CACHE STRING "Value of -fsanitize=, such as address,undefined or thread")

include(cmake/compiler.cmake)
include(cmake/layout.cmake)

find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)

add_subdirectory(core)
add_subdirectory(plugins)
add_subdirectory(runner)
if(DATAX_BUILD_OPERATOR)
  add_subdirectory(operator)
endif()
if(DATAX_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests/unit)
  add_subdirectory(tests/fuzz)
endif()

include(cmake/package.cmake)
