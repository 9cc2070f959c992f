gpucrypt_add_test_program(kernel_arithmetic)
# The kernels assert their bounds only here, so every build type keeps the assertions.
target_compile_options(kernel_arithmetic_tests PRIVATE -UNDEBUG)
