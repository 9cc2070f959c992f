# The linker sends the library's calls to CUDA, and its parallel loops, to the functions here whose names say so.
add_executable(cuda_busy_model main.cpp stand_in.cpp)
gpucrypt_set_defaults(cuda_busy_model)
target_link_libraries(cuda_busy_model PRIVATE gpucrypt_objects)
foreach(source IN ITEMS main.cpp stand_in.cpp)
  file(READ ${source} text)
  string(REGEX MATCHALL "__wrap_[A-Za-z0-9_]+" names "${text}")
  list(TRANSFORM names REPLACE "^__wrap_" "LINKER:--wrap=")
  target_link_options(cuda_busy_model PRIVATE ${names})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${source})
endforeach()
# The linker cannot redirect a call within one object file.
set_source_files_properties("${PROJECT_SOURCE_DIR}/src/base/thread_pool.cpp" TARGET_DIRECTORY gpucrypt_objects
  PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
