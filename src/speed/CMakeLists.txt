# Trials and peers, for the tool and the benchmarks. It uses the public API alone.
gpucrypt_find_sources(sources *.cpp)
add_library(gpucrypt_speed STATIC ${sources})
gpucrypt_set_defaults(gpucrypt_speed)
gpucrypt_compile_by_folder(gpucrypt_speed)
target_include_directories(gpucrypt_speed PUBLIC ..)
target_link_libraries(gpucrypt_speed PUBLIC gpucrypt::gpucrypt GMP::gmpxx OpenSSL::Crypto Threads::Threads)
