datax_add_unit_tests()
