# A user's project. It takes the library from GPUCRYPT_URL if that is set, and else from an installation.
cmake_minimum_required(VERSION 3.25)
project(user LANGUAGES CXX)

if(GPUCRYPT_URL)
  include(FetchContent)
  FetchContent_Declare(gpucrypt GIT_REPOSITORY "${GPUCRYPT_URL}" GIT_TAG main)
  FetchContent_MakeAvailable(gpucrypt)
else()
  find_package(gpucrypt 0.1 REQUIRED)
endif()

add_executable(user user.cpp)
target_link_libraries(user PRIVATE gpucrypt::gpucrypt)
