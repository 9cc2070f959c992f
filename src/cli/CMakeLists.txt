find_package(CLI11 2 REQUIRED)
find_package(nlohmann_json 3 REQUIRED)

gpucrypt_find_sources(sources *.cpp)
gpucrypt_find_sources(commands main.cpp *command.cpp)
list(REMOVE_ITEM sources ${commands})

# All that needs no CLI11. The tests link it too.
add_library(gpucrypt_cli STATIC ${sources})
gpucrypt_set_defaults(gpucrypt_cli)
gpucrypt_compile_by_folder(gpucrypt_cli)
target_link_libraries(gpucrypt_cli PUBLIC gpucrypt_speed)
target_link_libraries(gpucrypt_cli PRIVATE nlohmann_json::nlohmann_json)
# The one file that includes the JSON library, which is slow to optimise.
set_property(SOURCE plan_json.cpp APPEND PROPERTY COMPILE_OPTIONS -Og)

add_executable(gpucrypt_tool ${commands})
gpucrypt_set_defaults(gpucrypt_tool)
gpucrypt_compile_by_folder(gpucrypt_tool)
set_target_properties(gpucrypt_tool PROPERTIES OUTPUT_NAME gpucrypt)
target_link_libraries(gpucrypt_tool PRIVATE gpucrypt_cli CLI11::CLI11)
# These files only parse arguments, and optimising CLI11 would take longer than building the library.
target_compile_options(gpucrypt_tool PRIVATE -O0)
