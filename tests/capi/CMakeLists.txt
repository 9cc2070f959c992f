if(NOT TARGET gpucrypt_c)
  return()
endif()
enable_language(C)

# A C11 program that knows only gpucrypt.h and the shared library.
gpucrypt_find_sources(sources *.c)
add_executable(c_api_check ${sources})
set_target_properties(c_api_check PROPERTIES C_STANDARD 11 C_STANDARD_REQUIRED ON C_EXTENSIONS OFF)
string(REGEX MATCHALL "-f(no-)?sanitize[^ ]*" sanitizers "${CMAKE_CXX_FLAGS}")
target_compile_options(c_api_check PRIVATE -O0 -Wall -Wextra -Wpedantic -Wshadow -Wstrict-prototypes ${sanitizers})
target_link_options(c_api_check PRIVATE ${sanitizers})
target_compile_definitions(c_api_check PRIVATE _POSIX_C_SOURCE=200809L)
target_link_libraries(c_api_check PRIVATE gpucrypt::c GMP::gmp OpenSSL::Crypto Threads::Threads)
if(sanitizers)  # their runtime must find the C++ library's functions when the program starts
  target_link_libraries(c_api_check PRIVATE -Wl,--no-as-needed stdc++)
endif()
add_dependencies(test_programs c_api_check)

foreach(case IN ITEMS powers buffers engines signatures encryption rsa_keys kems paillier futures callbacks cuda)
  add_test(NAME C.${case} COMMAND c_api_check ${case})
endforeach()
set_tests_properties(C.cuda PROPERTIES LABELS cuda SKIP_RETURN_CODE 77)
