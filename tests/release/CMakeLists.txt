# Built as a user's program is: it sees the public headers and links the library. The sources are frozen (README.md).
if(NOT GPUCRYPT_TEST_RELEASES)
  return()
endif()
set(tests "${CMAKE_CURRENT_SOURCE_DIR}/0.1.0")
# Not in bin, whose test programs gpu-check takes to other machines: these hold absolute paths.
unset(CMAKE_RUNTIME_OUTPUT_DIRECTORY)

foreach(header IN ITEMS base/processor cli/line_reader ntru/params rsa/hash rsa/libcrypto)
  file(CONFIGURE OUTPUT "stand_ins/${header}.hpp" CONTENT "#include \"stand_ins.hpp\"\n")
endforeach()

gpucrypt_find_sources(sources ${tests}/*.cpp)
list(FILTER sources EXCLUDE REGEX "/provider/[^/]*$")
add_executable(release_tests ${sources})
# Two units, because the tests of NTRU and of RSA each have a `PrivateKey`.
set_target_properties(release_tests PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
set_source_files_properties(${sources} PROPERTIES UNITY_GROUP main)
list(FILTER sources INCLUDE REGEX "/(ntru|study)/[^/]*$")
set_source_files_properties(${sources} PROPERTIES UNITY_GROUP ntru)
target_include_directories(release_tests PRIVATE . ${tests} "${CMAKE_CURRENT_BINARY_DIR}/stand_ins")
target_compile_definitions(release_tests PRIVATE GPUCRYPT_TOOL="$<TARGET_FILE:gpucrypt_tool>")
target_link_libraries(release_tests PRIVATE gpucrypt::gpucrypt GMP::gmpxx nlohmann_json::nlohmann_json)

# This one knows the module only through libcrypto.
set(modules "$<TARGET_FILE_DIR:gpucrypt_provider>")
add_executable(release_provider_tests ${tests}/provider/provider_test.cpp)
target_compile_definitions(release_provider_tests PRIVATE GPUCRYPT_MODULES="${modules}")

foreach(program IN ITEMS release_tests release_provider_tests)
  target_compile_features(${program} PRIVATE cxx_std_20)
  target_compile_options(${program} PRIVATE -O0 -w)
  target_link_libraries(${program} PRIVATE GTest::gtest_main OpenSSL::Crypto Threads::Threads)
  add_dependencies(${program} gpucrypt_tool gpucrypt_provider)
  gtest_discover_tests(${program} TEST_PREFIX Release. DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 120 NO_PRETTY_VALUES)
endforeach()

find_package(Python3 COMPONENTS Interpreter)
find_program(GPUCRYPT_OPENSSL_PROGRAM openssl)
if(Python3_FOUND AND GPUCRYPT_OPENSSL_PROGRAM)
  add_test(NAME Release.RsaCommands COMMAND Python3::Interpreter -B ${tests}/rsa/commands_test.py)
  add_test(NAME Release.ProviderCommands COMMAND Python3::Interpreter -B ${tests}/provider/commands_test.py)
  add_test(NAME Release.StoredFiles COMMAND Python3::Interpreter -B "${CMAKE_CURRENT_SOURCE_DIR}/stored_files_test.py")
  set_tests_properties(Release.RsaCommands Release.ProviderCommands Release.StoredFiles PROPERTIES ENVIRONMENT
    "GPUCRYPT=$<TARGET_FILE:gpucrypt_tool>;GPUCRYPT_MODULES=${modules};OPENSSL=${GPUCRYPT_OPENSSL_PROGRAM}")
endif()
