# find_package(gpucrypt-c) defines gpucrypt::c.
include("${CMAKE_CURRENT_LIST_DIR}/gpucrypt-c-targets.cmake")
