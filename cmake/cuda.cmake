# Adds the CUDA back end to gpucrypt_objects, or its stand-in. Sets GPUCRYPT_HAS_CUDA, and gpucrypt_cudart to the
# name of the runtime's library if one is linked.
string(TOUPPER "${GPUCRYPT_CUDA}" gpucrypt_cuda_choice)
if(NOT gpucrypt_cuda_choice MATCHES "^(AUTO|ON|TRUE|YES|1|OFF|FALSE|NO|0)$")
  message(FATAL_ERROR "GPUCRYPT_CUDA is '${GPUCRYPT_CUDA}'; it must be AUTO, ON or OFF")
endif()

# Sets `result` to the architectures of this machine's cards. Without a card, or with one that nvcc does not know, it
# is one for each generation, since a card also runs the code for a lower minor version: 80 serves 86 and 89. Only 90
# brings its PTX, which the driver compiles for any later card and the emulator can run.
function(gpucrypt_default_architectures result)
  execute_process(COMMAND nvidia-smi --query-gpu=compute_cap --format=csv,noheader
    OUTPUT_VARIABLE cards ERROR_QUIET TIMEOUT 30 RESULT_VARIABLE failed)
  string(REGEX MATCHALL "[0-9]+\\.[0-9]" cards "${cards}")
  string(REPLACE "." "" cards "${cards}")
  list(REMOVE_DUPLICATES cards)
  execute_process(COMMAND "${CMAKE_CUDA_COMPILER}" --list-gpu-code OUTPUT_VARIABLE known ERROR_QUIET)
  string(REGEX MATCHALL "[0-9]+" known "${known}")
  set(unknown_cards ${cards})
  list(REMOVE_ITEM unknown_cards ${known})
  if(GPUCRYPT_CUDA_NATIVE AND cards AND NOT failed AND NOT unknown_cards)
    set(${result} ${cards} PARENT_SCOPE)
    return()
  endif()
  set(architectures)
  foreach(architecture IN ITEMS 75-real 80-real 90 100-real 120-real)
    string(REPLACE "-real" "" number ${architecture})
    if(number IN_LIST known)
      list(APPEND architectures ${architecture})
    endif()
  endforeach()
  set(${result} ${architectures} PARENT_SCOPE)
endfunction()

set(GPUCRYPT_HAS_CUDA OFF)
if(gpucrypt_cuda_choice)
  # The toolkit's usual place is often not on PATH.
  if(NOT CMAKE_CUDA_COMPILER AND NOT DEFINED ENV{CUDACXX})
    find_program(CMAKE_CUDA_COMPILER nvcc HINTS ${CUDAToolkit_ROOT} ENV CUDAToolkit_ROOT
      PATHS ENV CUDA_HOME ENV CUDA_PATH /usr/local/cuda PATH_SUFFIXES bin)
  elseif(NOT CMAKE_CUDA_COMPILER)
    separate_arguments(gpucrypt_nvcc UNIX_COMMAND "$ENV{CUDACXX}")
    list(GET gpucrypt_nvcc 0 gpucrypt_nvcc)
    find_program(CMAKE_CUDA_COMPILER "${gpucrypt_nvcc}")
  endif()
  if(CMAKE_CUDA_COMPILER)
    execute_process(COMMAND "${CMAKE_CUDA_COMPILER}" --version OUTPUT_VARIABLE gpucrypt_nvcc_version ERROR_QUIET)
    if(gpucrypt_nvcc_version MATCHES "release ([0-9]+)" AND CMAKE_MATCH_1 GREATER_EQUAL 12)
      set(GPUCRYPT_HAS_CUDA ON)
    endif()
  endif()
  if(NOT GPUCRYPT_HAS_CUDA AND NOT gpucrypt_cuda_choice STREQUAL "AUTO")
    message(FATAL_ERROR "GPUCRYPT_CUDA is ON, but no nvcc of CUDA 12 or later was found. Put it on PATH, or set CUDACXX.")
  endif()
endif()

if(NOT GPUCRYPT_HAS_CUDA)
  message(STATUS "gpucrypt: building without the CUDA back end")
  target_sources(gpucrypt_objects PRIVATE src/backend/without_cuda.cpp)
  return()
endif()

if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
  gpucrypt_default_architectures(gpucrypt_architectures)
  set(CMAKE_CUDA_ARCHITECTURES "${gpucrypt_architectures}" CACHE STRING "CUDA architectures")
endif()
enable_language(CUDA)
find_package(CUDAToolkit REQUIRED)
message(STATUS "gpucrypt: CUDA ${CUDAToolkit_VERSION}, architectures ${CMAKE_CUDA_ARCHITECTURES}")

gpucrypt_find_sources(gpucrypt_cuda_sources kernels/cuda/*.cu src/backend/cuda/*.cpp)
gpucrypt_find_sources(gpucrypt_cuda_runners src/primitives/*.cpp)
list(FILTER gpucrypt_cuda_runners INCLUDE REGEX "/cuda/[^/]*$")
target_sources(gpucrypt_objects PRIVATE ${gpucrypt_cuda_sources} ${gpucrypt_cuda_runners})
# Both targets were made before the architectures were known, and the Makefile generator asks the library for them too.
set_target_properties(gpucrypt gpucrypt_objects PROPERTIES CUDA_ARCHITECTURES "${CMAKE_CUDA_ARCHITECTURES}")
# The same goes for a launcher that the environment names, such as ccache.
set_target_properties(gpucrypt_objects PROPERTIES CUDA_COMPILER_LAUNCHER "${CMAKE_CUDA_COMPILER_LAUNCHER}"
  CUDA_STANDARD 17 CUDA_STANDARD_REQUIRED ON CUDA_EXTENSIONS OFF CUDA_SEPARABLE_COMPILATION OFF)
if(CMAKE_CUDA_ARCHITECTURES MATCHES ";|all")
  target_compile_options(gpucrypt_objects PRIVATE "$<$<COMPILE_LANG_AND_ID:CUDA,NVIDIA>:--threads=0;-Xfatbin=-compress-all>")
endif()

# The runtime is named outright, because a parent project that has not enabled CUDA would not add it.
string(TOUPPER "${CMAKE_CUDA_RUNTIME_LIBRARY}" gpucrypt_cuda_runtime)
if(gpucrypt_cuda_runtime STREQUAL "SHARED")
  set(gpucrypt_cudart cudart)
  target_link_libraries(gpucrypt_objects PUBLIC CUDA::cudart "$<BUILD_INTERFACE:-Wl,-rpath,${CUDAToolkit_LIBRARY_DIR}>")
elseif(gpucrypt_cuda_runtime STREQUAL "NONE")
  target_link_libraries(gpucrypt_objects PUBLIC CUDA::toolkit)
else()
  set(gpucrypt_cudart cudart_static)
  target_link_libraries(gpucrypt_objects PUBLIC CUDA::cudart_static)
endif()
