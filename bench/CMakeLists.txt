find_package(benchmark REQUIRED)

# Each NAME_bench.cpp is a program, bin/NAME_bench.
gpucrypt_find_sources(programs *_bench.cpp)
foreach(source IN LISTS programs)
  cmake_path(GET source STEM name)
  add_executable(${name} ${source})
  gpucrypt_set_defaults(${name})
  target_link_libraries(${name} PRIVATE gpucrypt::gpucrypt benchmark::benchmark GMP::gmpxx OpenSSL::Crypto)
endforeach()
