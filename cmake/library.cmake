# gpucrypt::gpucrypt, and gpucrypt_objects, through which tests reach what the library hides.
find_package(GMP REQUIRED)
find_package(OpenSSL 3 COMPONENTS Crypto)
if(NOT OpenSSL_FOUND)
  message(FATAL_ERROR "OpenSSL 3 was not found. Install libssl-dev (Debian, Ubuntu) or openssl-devel (Fedora).")
endif()
find_package(Threads REQUIRED)

gpucrypt_find_sources(gpucrypt_sources src/*.cpp kernels/cpu/*.cpp)
foreach(elsewhere IN ITEMS src/capi/ src/cli/ src/speed/ src/provider/ src/backend/without_cuda)
  gpucrypt_find_sources(gpucrypt_excluded ${elsewhere}*.cpp)
  list(REMOVE_ITEM gpucrypt_sources ${gpucrypt_excluded})
endforeach()
list(FILTER gpucrypt_sources EXCLUDE REGEX "/cuda/[^/]*$")
gpucrypt_apply_simd_suffixes(gpucrypt_sources)

add_library(gpucrypt_objects OBJECT ${gpucrypt_sources})
gpucrypt_set_defaults(gpucrypt_objects)
set_target_properties(gpucrypt_objects PROPERTIES
  POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden CUDA_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
target_include_directories(gpucrypt_objects PUBLIC include src .)
target_link_libraries(gpucrypt_objects PUBLIC GMP::gmp OpenSSL::Crypto Threads::Threads)
set_property(SOURCE src/engine/engine.cpp APPEND PROPERTY COMPILE_DEFINITIONS GPUCRYPT_VERSION="${PROJECT_VERSION}")
# The AVX2 path does exact integer arithmetic in doubles, so a parent project's fast-math must not reach it.
target_compile_options(gpucrypt_objects PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:-fno-fast-math;-ffp-contract=off>")

# Only reading a JWK needs nlohmann/json. A parent project that took release 0.1.0 may lack it, and must still build.
find_package(nlohmann_json 3.10 QUIET)
if(nlohmann_json_FOUND)
  target_link_libraries(gpucrypt_objects PRIVATE nlohmann_json::nlohmann_json)
elseif(PROJECT_IS_TOP_LEVEL)
  message(FATAL_ERROR
    "nlohmann/json 3.10 was not found. Install nlohmann-json3-dev (Debian, Ubuntu) or json-devel (Fedora).")
else()
  message(NOTICE "gpucrypt: nlohmann/json 3.10 or later was not found, so this build will refuse keys in JWK form")
  target_compile_definitions(gpucrypt_objects PRIVATE GPUCRYPT_WITHOUT_JSON)
endif()

# Lets the constant-time tests tell valgrind what is secret. Outside valgrind each mark is a few idle instructions.
if(GPUCRYPT_BUILD_TESTS)
  find_path(GPUCRYPT_VALGRIND_INCLUDE_DIR valgrind/memcheck.h)
  if(GPUCRYPT_VALGRIND_INCLUDE_DIR)
    target_include_directories(gpucrypt_objects SYSTEM PUBLIC "${GPUCRYPT_VALGRIND_INCLUDE_DIR}")
    target_compile_definitions(gpucrypt_objects PUBLIC "$<$<COMPILE_LANGUAGE:CXX>:GPUCRYPT_VALGRIND>")
  endif()
endif()

add_library(gpucrypt)
add_library(gpucrypt::gpucrypt ALIAS gpucrypt)
target_compile_features(gpucrypt PUBLIC cxx_std_20)
target_include_directories(gpucrypt PUBLIC "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>")
target_link_libraries(gpucrypt PRIVATE "$<BUILD_INTERFACE:gpucrypt_objects>")
# Programs need no change for a later release, but they must be compiled again: structs of options may grow.
set_target_properties(gpucrypt PROPERTIES LINKER_LANGUAGE CXX
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
if(BUILD_SHARED_LIBS)
  target_link_options(gpucrypt PRIVATE "LINKER:--version-script=${CMAKE_CURRENT_LIST_DIR}/exports.map,--no-undefined")
endif()
