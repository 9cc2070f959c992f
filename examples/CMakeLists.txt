# Each NAME.cpp is a program, bin/example_NAME.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
foreach(source IN LISTS sources)
  cmake_path(GET source STEM name)
  add_executable(example_${name} ${source})
  gpucrypt_set_defaults(example_${name})
  target_link_libraries(example_${name} PRIVATE gpucrypt::gpucrypt)
endforeach()

find_package(PkgConfig)
if(PkgConfig_FOUND)
  pkg_check_modules(GPUCRYPT_HTTPLIB IMPORTED_TARGET cpp-httplib)
endif()
if(GPUCRYPT_HTTPLIB_FOUND)
  find_package(CLI11 2 REQUIRED)
  find_package(nlohmann_json 3 REQUIRED)
  add_executable(example_jwt_server jwt_server/main.cpp jwt_server/metrics.cpp jwt_server/openssl_signer.cpp)
  gpucrypt_set_defaults(example_jwt_server)
  gpucrypt_compile_by_folder(example_jwt_server)
  # Its time goes into signatures and the HTTP library, and optimising CLI11 would take half a minute.
  target_compile_options(example_jwt_server PRIVATE -Og)
  target_link_libraries(example_jwt_server PRIVATE
    gpucrypt::gpucrypt PkgConfig::GPUCRYPT_HTTPLIB CLI11::CLI11 nlohmann_json::nlohmann_json OpenSSL::Crypto)
endif()
