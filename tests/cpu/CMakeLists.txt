gpucrypt_add_test_program(cpu)
set_source_files_properties(plain_kernels.cpp PROPERTIES COMPILE_OPTIONS
                                                           "-O1;-ffp-contract=off;-DGPUCRYPT_PLAIN_TWINS")
