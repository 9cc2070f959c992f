# scripts/timing-check runs this. It is no test, since its verdict depends on the machine.
add_executable(timing_check timing_check.cpp)
gpucrypt_set_defaults(timing_check)
target_link_libraries(timing_check PRIVATE gpucrypt_objects gpucrypt_test_support)
