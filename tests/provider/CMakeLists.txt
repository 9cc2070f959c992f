if(NOT TARGET gpucrypt_provider)
  return()
endif()
set(modules "$<TARGET_FILE_DIR:gpucrypt_provider>")

# This program knows the module only through libcrypto, as its users do.
gpucrypt_find_sources(sources *_test.cpp)
add_executable(provider_tests ${sources})
gpucrypt_set_defaults(provider_tests)
gpucrypt_compile_by_folder(provider_tests)
target_compile_options(provider_tests PRIVATE -O0)
target_link_options(provider_tests PRIVATE LINKER:--export-dynamic-symbol=getentropy)
# The path is from the program's own folder, so that both may move to another machine.
target_compile_definitions(provider_tests PRIVATE
  GPUCRYPT_MODULES="$<PATH:RELATIVE_PATH,${modules},$<TARGET_FILE_DIR:provider_tests>>")
target_link_libraries(provider_tests PRIVATE GTest::gtest_main OpenSSL::Crypto Threads::Threads)
add_dependencies(provider_tests gpucrypt_provider)
gtest_discover_tests(provider_tests DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 120 PROPERTIES TIMEOUT 120)

# Optimised like the module. .ci/steps/provider.sh runs it under valgrind.
if(GPUCRYPT_VALGRIND_INCLUDE_DIR)
  add_executable(premaster_check premaster_check.cpp)
  gpucrypt_set_defaults(premaster_check)
  target_include_directories(premaster_check PRIVATE "${PROJECT_SOURCE_DIR}/src" "${GPUCRYPT_VALGRIND_INCLUDE_DIR}")
  target_link_libraries(premaster_check PRIVATE gpucrypt::gpucrypt)
endif()

# The system's programs cannot load a module that was built with a sanitizer.
find_package(Python3 COMPONENTS Interpreter)
if(Python3_FOUND AND NOT CMAKE_CXX_FLAGS MATCHES "-fsanitize")
  add_test(NAME ProviderCommands COMMAND Python3::Interpreter -B "${CMAKE_CURRENT_SOURCE_DIR}/commands_test.py")
  add_test(NAME ProviderServers COMMAND Python3::Interpreter -B "${CMAKE_CURRENT_SOURCE_DIR}/servers_test.py")
  set_tests_properties(ProviderCommands ProviderServers PROPERTIES
    ENVIRONMENT "GPUCRYPT_MODULES=${modules}" SKIP_REGULAR_EXPRESSION "OK \\(skipped")
endif()
