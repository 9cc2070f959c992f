gpucrypt_add_test_program(queue)
if(GPUCRYPT_HAS_CUDA)
  target_compile_definitions(queue_tests PRIVATE GPUCRYPT_HAS_CUDA)
endif()
