# A measurement, not a test. The linker sends the library's copies, launches and parallel loops through it.
add_executable(cuda_host_cost host_cost.cpp)
gpucrypt_set_defaults(cuda_host_cost)
target_link_libraries(cuda_host_cost PRIVATE gpucrypt_objects)
target_link_options(cuda_host_cost PRIVATE "LINKER:--wrap=cudaMemcpyAsync,--wrap=cudaMemsetAsync,--wrap=cudaLaunchKernel"
  "LINKER:--wrap=_ZN8gpucrypt10ThreadPool10for_piecesEmmRKSt8functionIFvmmEE")
