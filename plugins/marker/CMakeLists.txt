datax_add_module(marker plugin/handler SOURCES marker.cc)
