find_package(CURL REQUIRED)

datax_add_module(webhook hook/webhook SOURCES webhook.cc LIBRARIES CURL::libcurl)
configure_file(on-request ${PROJECT_BINARY_DIR}/${DATAX_HOME_DIR}/hook/webhook/on-request COPYONLY)
install(FILES on-request DESTINATION ${DATAX_HOME_DIR}/hook/webhook)
