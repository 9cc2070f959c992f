gpucrypt_find_sources(sources *.cpp)
add_library(gpucrypt_provider MODULE ${sources})
gpucrypt_set_defaults(gpucrypt_provider)
gpucrypt_compile_by_folder(gpucrypt_provider)
target_include_directories(gpucrypt_provider PRIVATE ..)
target_link_libraries(gpucrypt_provider PRIVATE gpucrypt::gpucrypt OpenSSL::Crypto Threads::Threads ${CMAKE_DL_LIBS})
target_compile_definitions(gpucrypt_provider PRIVATE OPENSSL_SUPPRESS_DEPRECATED)
set_target_properties(gpucrypt_provider PROPERTIES
  PREFIX "" OUTPUT_NAME gpucrypt LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib/ossl-modules"
  LINK_DEPENDS "${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
# nodelete: a connection may call back into the module after it is unloaded.
# now: binding a symbol late saves every vector register, which an ASYNC job's stack has little room for.
target_link_options(gpucrypt_provider PRIVATE
  "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map" "LINKER:-z,nodelete,-z,now")
