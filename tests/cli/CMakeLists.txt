gpucrypt_add_test_program(cli)
target_link_libraries(cli_tests PRIVATE gpucrypt_speed)
# The path is from the program's own folder, so that both may move to another machine.
target_compile_definitions(cli_tests PRIVATE
  GPUCRYPT_TOOL="$<PATH:RELATIVE_PATH,$<TARGET_FILE:gpucrypt_tool>,$<TARGET_FILE_DIR:cli_tests>>")
add_dependencies(cli_tests gpucrypt_tool)

# Each NAME_test.py is the test Tool.NAME. They need only Python's standard library, and some the openssl program.
find_package(Python3 COMPONENTS Interpreter)
find_program(GPUCRYPT_OPENSSL_PROGRAM openssl)
if(Python3_FOUND AND GPUCRYPT_OPENSSL_PROGRAM)
  gpucrypt_find_sources(scripts *_test.py)
  foreach(script IN LISTS scripts)
    string(REGEX REPLACE ".*/(.*)_test\\.py$" "Tool.\\1" name "${script}")
    add_test(NAME ${name} COMMAND Python3::Interpreter -B "${script}")
    set_tests_properties(${name} PROPERTIES
      ENVIRONMENT "GPUCRYPT=$<TARGET_FILE:gpucrypt_tool>;OPENSSL=${GPUCRYPT_OPENSSL_PROGRAM}")
  endforeach()
endif()
