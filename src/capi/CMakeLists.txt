# gpucrypt::c, the library behind gpucrypt.h. It is always shared, so that a program needs to know nothing of C++, and
# it is apart from the C++ library, whose soname changes with each minor version.
gpucrypt_find_sources(sources *.cpp)
add_library(gpucrypt_c SHARED ${sources})
add_library(gpucrypt::c ALIAS gpucrypt_c)
gpucrypt_set_defaults(gpucrypt_c)
gpucrypt_compile_by_folder(gpucrypt_c)
target_include_directories(gpucrypt_c PRIVATE .. PUBLIC "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>")
target_link_libraries(gpucrypt_c PRIVATE "$<BUILD_INTERFACE:gpucrypt>" "$<BUILD_INTERFACE:Threads::Threads>")
set_target_properties(gpucrypt_c PROPERTIES
  OUTPUT_NAME gpucrypt-c EXPORT_NAME c SOVERSION 1 VERSION 1.${PROJECT_VERSION} INTERFACE_COMPILE_FEATURES ""
  LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib" LINK_DEPENDS "${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
# nodelete: its threads, and its handlers for fork() and exit(), outlast a dlclose().
target_link_options(gpucrypt_c PRIVATE
  "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map" "LINKER:-z,nodelete")
