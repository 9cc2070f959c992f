# .ci/steps/lifetime.sh builds this. Only the program is instrumented: what is at stake is in the headers.
add_executable(lifetime_kept EXCLUDE_FROM_ALL kept.cpp)
gpucrypt_set_defaults(lifetime_kept)
target_compile_options(lifetime_kept PRIVATE -O0 -fsanitize=address)
target_link_options(lifetime_kept PRIVATE -fsanitize=address)
target_link_libraries(lifetime_kept PRIVATE gpucrypt::gpucrypt)
