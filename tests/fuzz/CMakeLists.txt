# scripts/fuzz builds and runs these with clang. They are compiled here so that they keep up with the code.
gpucrypt_find_sources(sources *.cpp)
add_library(gpucrypt_fuzz_targets OBJECT ${sources})
gpucrypt_set_defaults(gpucrypt_fuzz_targets)
target_link_libraries(gpucrypt_fuzz_targets PRIVATE gpucrypt_test_support)
