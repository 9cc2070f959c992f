# Three test programs, linked again with IFMA kernels that need only AVX-512. .ci/steps/ifma.sh builds and runs them.
set(kernel kernel_ifma.cpp)
gpucrypt_apply_simd_suffixes(kernel)
if(NOT kernel)
  return()
endif()

# Its options are the library's, so that the compiler chooses the same registers and frames.
add_library(gpucrypt_emulated_ifma OBJECT EXCLUDE_FROM_ALL ${kernel} processor.cpp)
set_target_properties(gpucrypt_emulated_ifma PROPERTIES UNITY_BUILD OFF CXX_EXTENSIONS OFF
  POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
target_compile_options(gpucrypt_emulated_ifma PRIVATE "$<TARGET_PROPERTY:gpucrypt_objects,COMPILE_OPTIONS>")
target_link_libraries(gpucrypt_emulated_ifma PRIVATE gpucrypt_objects GTest::gtest)
gpucrypt_set_defaults(gpucrypt_emulated_ifma)
set(macros "${CMAKE_CURRENT_SOURCE_DIR}/instructions.s")
set_source_files_properties(${kernel} PROPERTIES COMPILE_DEFINITIONS GPUCRYPT_IFMA_MACROS="${macros}" OBJECT_DEPENDS "${macros}")

foreach(name IN ITEMS cpu rsa constant_time)
  set(program ${name}_tests_on_ifma)
  add_executable(${program} EXCLUDE_FROM_ALL "$<TARGET_OBJECTS:${name}_tests>" "$<TARGET_OBJECTS:gpucrypt_emulated_ifma>"
    "$<FILTER:$<TARGET_OBJECTS:gpucrypt_objects>,EXCLUDE,radix52_ifma>")
  set_target_properties(${program} PROPERTIES LINKER_LANGUAGE CXX)
  target_link_options(${program} PRIVATE "$<TARGET_PROPERTY:${name}_tests,LINK_OPTIONS>")
  target_link_libraries(${program} PRIVATE "$<LINK_ONLY:gpucrypt_objects>" gpucrypt_test_support GTest::gtest_main)
endforeach()
