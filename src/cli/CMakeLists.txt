find_package(CLI11 2 REQUIRED)
find_package(nlohmann_json 3 REQUIRED)

gpucrypt_find_sources(sources io/*.cpp)
add_library(gpucrypt_cli_io STATIC ${sources})
gpucrypt_set_defaults(gpucrypt_cli_io)
gpucrypt_compile_by_folder(gpucrypt_cli_io)
target_include_directories(gpucrypt_cli_io PUBLIC ..)
target_link_libraries(gpucrypt_cli_io PUBLIC gpucrypt::gpucrypt GMP::gmpxx OpenSSL::Crypto Threads::Threads)
target_link_libraries(gpucrypt_cli_io PRIVATE nlohmann_json::nlohmann_json)
# The JSON library is slow to optimise.
set_property(SOURCE io/plan_json.cpp APPEND PROPERTY COMPILE_OPTIONS -Og)

gpucrypt_find_sources(commands commands/*.cpp)
add_executable(gpucrypt_tool ${commands})
gpucrypt_set_defaults(gpucrypt_tool)
gpucrypt_compile_by_folder(gpucrypt_tool)
set_target_properties(gpucrypt_tool PROPERTIES OUTPUT_NAME gpucrypt)
target_link_libraries(gpucrypt_tool PRIVATE gpucrypt_cli_io gpucrypt_speed CLI11::CLI11 nlohmann_json::nlohmann_json)
# Optimising CLI11 would take longer than building the library. What runs for each item belongs in io/.
target_compile_options(gpucrypt_tool PRIVATE -O0)

# The tool writes its own man page and completions from its options, so they cannot differ from those.
if(GPUCRYPT_INSTALL AND NOT CMAKE_CROSSCOMPILING)
  include(GNUInstallDirs)
  set(described "${CMAKE_CURRENT_BINARY_DIR}/described")
  file(MAKE_DIRECTORY "${described}")
  add_custom_command(TARGET gpucrypt_tool POST_BUILD WORKING_DIRECTORY "${described}"
    COMMAND gpucrypt_tool manual > gpucrypt.1
    COMMAND gpucrypt_tool completion bash > gpucrypt
    COMMAND gpucrypt_tool completion fish > gpucrypt.fish
    COMMAND gpucrypt_tool completion zsh > _gpucrypt)
  install(FILES "${described}/gpucrypt.1" DESTINATION "${CMAKE_INSTALL_MANDIR}/man1")
  install(FILES "${described}/gpucrypt" DESTINATION "${CMAKE_INSTALL_DATADIR}/bash-completion/completions")
  install(FILES "${described}/gpucrypt.fish" DESTINATION "${CMAKE_INSTALL_DATADIR}/fish/vendor_completions.d")
  # Debian's zsh looks in the first below /usr. Other systems', and every zsh below /usr/local, look in the second.
  foreach(folder vendor-completions site-functions)
    install(FILES "${described}/_gpucrypt" DESTINATION "${CMAKE_INSTALL_DATADIR}/zsh/${folder}")
  endforeach()
endif()
