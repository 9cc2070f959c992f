gpucrypt_add_test_program(blind_rsa)
# OpenSSL's side of the comparisons is the tool's own.
target_sources(blind_rsa_tests PRIVATE "${PROJECT_SOURCE_DIR}/src/speed/rsa_peers.cpp")
