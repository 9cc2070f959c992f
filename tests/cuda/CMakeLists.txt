add_subdirectory(host)
if(GPUCRYPT_HAS_CUDA)
  add_subdirectory(device)
endif()
