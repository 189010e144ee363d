if(DATAX_BUILD_OPERATOR)
  datax_add_unit_tests(datax_pod datax_operator_lib)
endif()
