find_package(benchmark REQUIRED)

# Each NAME_bench.cpp is a program, bin/NAME_bench.
gpucrypt_find_sources(programs *_bench.cpp)
add_library(gpucrypt_bench_support OBJECT harness.cpp crypto_mb.cpp)
gpucrypt_set_defaults(gpucrypt_bench_support)
gpucrypt_compile_by_folder(gpucrypt_bench_support)
target_include_directories(gpucrypt_bench_support PUBLIC .)
target_link_libraries(gpucrypt_bench_support PUBLIC gpucrypt_speed benchmark::benchmark)
foreach(source IN LISTS programs)
  cmake_path(GET source STEM name)
  add_executable(${name} ${source})
  gpucrypt_set_defaults(${name})
  target_link_libraries(${name} PRIVATE gpucrypt_bench_support)
endforeach()
target_sources(ratio_bench PRIVATE other_libcrypto.cpp)
target_link_libraries(ratio_bench PRIVATE ${CMAKE_DL_LIBS})

# The client of scripts/server-speed.
add_executable(tls_load tls_load.cpp)
gpucrypt_set_defaults(tls_load)
target_link_libraries(tls_load PRIVATE OpenSSL::Crypto)

# Intel's crypto_mb is a peer if GPUCRYPT_CRYPTO_MB_ROOT, which scripts/speeds sets, or CMAKE_PREFIX_PATH leads to it.
find_path(GPUCRYPT_CRYPTO_MB_INCLUDE_DIR crypto_mb/exp.h HINTS "${GPUCRYPT_CRYPTO_MB_ROOT}/include" PATH_SUFFIXES aggregator)
find_library(GPUCRYPT_CRYPTO_MB_LIBRARY NAMES libcrypto_mb.a crypto_mb HINTS "${GPUCRYPT_CRYPTO_MB_ROOT}/lib")
if(GPUCRYPT_CRYPTO_MB_INCLUDE_DIR AND GPUCRYPT_CRYPTO_MB_LIBRARY)
  target_include_directories(gpucrypt_bench_support SYSTEM PUBLIC "${GPUCRYPT_CRYPTO_MB_INCLUDE_DIR}")
  target_compile_definitions(gpucrypt_bench_support PUBLIC GPUCRYPT_HAS_CRYPTO_MB BN_OPENSSL_DISABLE)
  target_link_libraries(gpucrypt_bench_support PUBLIC "${GPUCRYPT_CRYPTO_MB_LIBRARY}" OpenSSL::Crypto)
endif()

if(GPUCRYPT_HAS_CUDA)
  add_subdirectory(busy_model)
endif()
