gpucrypt_add_test_program(cli)
target_link_libraries(cli_tests PRIVATE gpucrypt_cli)
target_compile_definitions(cli_tests PRIVATE GPUCRYPT_TOOL="$<TARGET_FILE:gpucrypt_tool>")
add_dependencies(cli_tests gpucrypt_tool)
