option(DATAX_FUZZ "Link the fuzzers with libFuzzer, as scripts/fuzz does" OFF)

# What a fuzzer needs besides the core.
set(csv_fuzzer_libraries datax_files)

file(GLOB sources CONFIGURE_DEPENDS *_fuzzer.cc)
foreach(source ${sources})
  cmake_path(GET source STEM name)
  if(DATAX_FUZZ)
    add_executable(${name} ${source})
    target_link_options(${name} PRIVATE -fsanitize=fuzzer)
  else()
    # Compiled all the same, so that it keeps up with the code and lint sees it.
    add_library(${name} OBJECT ${source})
  endif()
  target_link_libraries(${name} PRIVATE datax::core ${${name}_libraries})
endforeach()
