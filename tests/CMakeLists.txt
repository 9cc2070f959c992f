find_package(GTest REQUIRED)
find_package(nlohmann_json 3 REQUIRED)
include(GoogleTest)

gpucrypt_find_sources(support_sources support/*.cpp)
add_library(gpucrypt_test_support STATIC ${support_sources})
gpucrypt_set_defaults(gpucrypt_test_support)
gpucrypt_compile_by_folder(gpucrypt_test_support)
target_include_directories(gpucrypt_test_support PUBLIC . "$<TARGET_PROPERTY:gpucrypt_objects,INTERFACE_INCLUDE_DIRECTORIES>")
target_compile_definitions(gpucrypt_test_support PUBLIC "$<TARGET_PROPERTY:gpucrypt_objects,INTERFACE_COMPILE_DEFINITIONS>")
target_link_libraries(gpucrypt_test_support PUBLIC GTest::gtest GMP::gmpxx OpenSSL::Crypto PRIVATE nlohmann_json::nlohmann_json)
# The tests' own code need not be fast, and builds in a third of the time this way.
target_compile_options(gpucrypt_test_support PUBLIC "$<$<COMPILE_LANGUAGE:CXX>:-O0>")

# Builds bin/NAME_tests from all the sources in the calling folder.
function(gpucrypt_add_test_program name)
  gpucrypt_find_sources(sources *.cpp)
  add_executable(${name}_tests ${sources})
  gpucrypt_set_defaults(${name}_tests)
  gpucrypt_compile_by_folder(${name}_tests)
  target_link_libraries(${name}_tests PRIVATE gpucrypt_objects gpucrypt_test_support GTest::gtest_main)
  gtest_discover_tests(${name}_tests DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 120 NO_PRETTY_VALUES)
endfunction()

# All that ctest needs, which is less than `all`.
add_custom_target(test_programs)
add_dependencies(test_programs example_powers)

# For the GoogleTest programs in a folder and below it: adds them to test_programs, and applies rules_by_name.cmake.in
# to their cases, which ctest finds only when it starts.
function(gpucrypt_register_tests folder)
  get_directory_property(targets DIRECTORY "${folder}" BUILDSYSTEM_TARGETS)
  list(FILTER targets INCLUDE REGEX "_tests$")
  foreach(target IN LISTS targets)
    add_dependencies(test_programs ${target})
  endforeach()
  get_directory_property(build_folder DIRECTORY "${folder}" BINARY_DIR)
  list(TRANSFORM targets REPLACE "^.+$" "\${\\0_TESTS}" OUTPUT_VARIABLE cases)
  list(JOIN cases " " cases)
  configure_file(rules_by_name.cmake.in "${build_folder}/rules_by_name.cmake" @ONLY)
  set_property(DIRECTORY "${folder}" APPEND PROPERTY TEST_INCLUDE_FILES "${build_folder}/rules_by_name.cmake")
  get_directory_property(subfolders DIRECTORY "${folder}" SUBDIRECTORIES)
  foreach(subfolder IN LISTS subfolders)
    gpucrypt_register_tests("${subfolder}")
  endforeach()
endfunction()

file(GLOB folders CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(folder IN LISTS folders)
  cmake_path(GET folder PARENT_PATH folder)
  add_subdirectory(${folder})
  gpucrypt_register_tests("${folder}")
endforeach()

add_test(NAME Example.Powers COMMAND example_powers)
set_tests_properties(Example.Powers PROPERTIES PASS_REGULAR_EXPRESSION "^50429\n50429\n$")  # 17^(0x1234 * 0xabcd) mod 65521
