target_sources(gpucrypt_objects PRIVATE src/backend/without_cuda.cpp)
