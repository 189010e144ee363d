find_package(FastFloat REQUIRED)
find_package(spdlog REQUIRED)
find_package(yaml-cpp REQUIRED)
find_package(ZLIB REQUIRED)
find_library(CCTZ cctz REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cc)
add_library(datax_core SHARED ${sources})
add_library(datax::core ALIAS datax_core)
target_include_directories(datax_core PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}> $<INSTALL_INTERFACE:include/datax>)
target_compile_features(datax_core PUBLIC cxx_std_20)
target_link_libraries(datax_core
  PUBLIC fmt::fmt nlohmann_json::nlohmann_json Threads::Threads
  PRIVATE FastFloat::fast_float spdlog::spdlog yaml-cpp ZLIB::ZLIB ${CCTZ})
set_source_files_properties(base/version.cc PROPERTIES COMPILE_DEFINITIONS DATAX_VERSION="${PROJECT_VERSION}")
set_target_properties(datax_core PROPERTIES
  EXPORT_NAME core
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${DATAX_HOME_DIR})

install(TARGETS datax_core EXPORT datax LIBRARY DESTINATION ${DATAX_HOME_DIR})
install(DIRECTORY ./ DESTINATION include/datax/core FILES_MATCHING PATTERN *.h)
