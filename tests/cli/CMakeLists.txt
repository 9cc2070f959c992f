gpucrypt_add_test_program(cli)
target_link_libraries(cli_tests PRIVATE gpucrypt_cli)
# The path is from the program's own folder, so that both may move to another machine.
target_compile_definitions(cli_tests PRIVATE
  GPUCRYPT_TOOL="$<PATH:RELATIVE_PATH,$<TARGET_FILE:gpucrypt_tool>,$<TARGET_FILE_DIR:cli_tests>>")
add_dependencies(cli_tests gpucrypt_tool)
