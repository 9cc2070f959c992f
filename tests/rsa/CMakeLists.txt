gpucrypt_add_test_program(rsa)
# OpenSSL's side of the comparisons is the tool's own.
target_sources(rsa_tests PRIVATE "${PROJECT_SOURCE_DIR}/src/speed/rsa_peers.cpp")
target_link_libraries(rsa_tests PRIVATE nlohmann_json::nlohmann_json)
# fault_test.cpp comes between the library and GMP.
target_link_options(rsa_tests PRIVATE "LINKER:--wrap=__gmpn_sec_sqr")

find_package(Python3 COMPONENTS Interpreter)
find_program(GPUCRYPT_OPENSSL_PROGRAM openssl)
if(Python3_FOUND AND GPUCRYPT_OPENSSL_PROGRAM AND TARGET gpucrypt_tool)
  add_test(NAME RsaCommands COMMAND Python3::Interpreter "${CMAKE_CURRENT_SOURCE_DIR}/commands_test.py")
  set_tests_properties(RsaCommands PROPERTIES
    ENVIRONMENT "GPUCRYPT=$<TARGET_FILE:gpucrypt_tool>;OPENSSL=${GPUCRYPT_OPENSSL_PROGRAM}")
endif()
