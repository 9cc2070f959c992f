# A project in C alone. tests/capi/installed_test.py gives it the manual's first program.
cmake_minimum_required(VERSION 3.25)
project(c_user LANGUAGES C)
find_package(gpucrypt-c 0.2 REQUIRED)
add_executable(c_user "${SOURCE}")
target_link_libraries(c_user PRIVATE gpucrypt::c)
