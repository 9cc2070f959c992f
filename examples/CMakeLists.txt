# Each NAME.cpp is a program, bin/example_NAME.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
foreach(source IN LISTS sources)
  cmake_path(GET source STEM name)
  add_executable(example_${name} ${source})
  gpucrypt_set_defaults(example_${name})
  target_link_libraries(example_${name} PRIVATE gpucrypt::gpucrypt)
endforeach()
