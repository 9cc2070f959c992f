gpucrypt_add_test_program(rsa)
# OpenSSL's side of the comparisons is the tool's own.
target_sources(rsa_tests PRIVATE "${PROJECT_SOURCE_DIR}/src/cli/rsa_peers.cpp")
# fault_test.cpp comes between the library and GMP.
target_link_options(rsa_tests PRIVATE "LINKER:--wrap=__gmpn_sec_sqr")
