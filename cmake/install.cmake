# What `cmake --install` and CPack deliver. All paths in it are relative, so an installation can be moved.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

set(gpucrypt_config_dir "${CMAKE_INSTALL_LIBDIR}/cmake/gpucrypt")
install(TARGETS gpucrypt EXPORT gpucrypt INCLUDES DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
install(DIRECTORY include/gpucrypt TYPE INCLUDE)
install(EXPORT gpucrypt NAMESPACE gpucrypt:: FILE gpucrypt-targets.cmake DESTINATION "${gpucrypt_config_dir}")
install(FILES LICENSE README.md CONTRIBUTING.md TYPE DOC)
install(DIRECTORY docs examples TYPE DOC)
# The other files that the manual links to.
foreach(linked IN ITEMS include/gpucrypt.h include/gpucrypt/queue.hpp tests/emulator/README.md tests/release/README.md)
  cmake_path(GET linked PARENT_PATH folder)
  install(FILES ${linked} DESTINATION "${CMAKE_INSTALL_DOCDIR}/${folder}")
endforeach()

# An installation needs no CUDA toolkit. The shared runtime is copied into a folder of our own.
if(gpucrypt_cudart STREQUAL "cudart")
  set(gpucrypt_shared_runtime "libcudart.so.${CUDAToolkit_VERSION_MAJOR}")
  file(REAL_PATH "${CUDA_cudart_LIBRARY}" gpucrypt_runtime_file)
  install(FILES "${gpucrypt_runtime_file}" DESTINATION "${CMAKE_INSTALL_LIBDIR}/gpucrypt" RENAME ${gpucrypt_shared_runtime})
  set_property(TARGET gpucrypt APPEND PROPERTY INSTALL_RPATH "$ORIGIN/gpucrypt")
endif()
# The static runtime is linked into the static library, as it is into the shared one. Its symbols become local and its
# section groups are dissolved, so that a program may link a runtime of its own, of any version.
if(gpucrypt_cudart STREQUAL "cudart_static" AND NOT BUILD_SHARED_LIBS)
  set(gpucrypt_link_partly "${CMAKE_CXX_COMPILER}" -r -nostdlib -Wl,--whole-archive)
  add_custom_command(TARGET gpucrypt POST_BUILD VERBATIM
    COMMAND ${gpucrypt_link_partly} $<TARGET_FILE:CUDA::cudart_static> -Wl,--force-group-allocation -o cudart.o
    COMMAND ${gpucrypt_link_partly} $<TARGET_FILE:gpucrypt> cudart.o -o gpucrypt.o
    COMMAND "${CMAKE_OBJCOPY}" --wildcard -L cuda* -L __cuda* -L libcudart_static_* gpucrypt.o
    COMMAND "${CMAKE_COMMAND}" -E rm $<TARGET_FILE:gpucrypt>
    COMMAND "${CMAKE_AR}" rcs $<TARGET_FILE:gpucrypt> gpucrypt.o
    COMMAND "${CMAKE_COMMAND}" -E rm cudart.o gpucrypt.o)
endif()

# Installs the target, if it is built, with a way from its folder to the shared libraries.
# Further arguments go to install().
function(gpucrypt_install_program target folder)
  if(NOT TARGET ${target})
    return()
  endif()
  cmake_path(ABSOLUTE_PATH folder BASE_DIRECTORY "${CMAKE_INSTALL_PREFIX}" OUTPUT_VARIABLE full_folder)
  file(RELATIVE_PATH to_library "${full_folder}" "${CMAKE_INSTALL_FULL_LIBDIR}")
  if(BUILD_SHARED_LIBS)
    set_property(TARGET ${target} APPEND PROPERTY INSTALL_RPATH "$ORIGIN/${to_library}")
  endif()
  if(gpucrypt_shared_runtime)
    set_property(TARGET ${target} APPEND PROPERTY INSTALL_RPATH "$ORIGIN/${to_library}/gpucrypt")
  endif()
  install(TARGETS ${target} ${ARGN} DESTINATION "${folder}")
endfunction()
gpucrypt_install_program(gpucrypt_tool "${CMAKE_INSTALL_BINDIR}")
gpucrypt_install_program(gpucrypt_provider "${CMAKE_INSTALL_LIBDIR}/ossl-modules")

# Whoever links the static library must also link what it uses.
if(NOT BUILD_SHARED_LIBS)
  target_link_libraries(gpucrypt INTERFACE
    "$<INSTALL_INTERFACE:$<LINK_ONLY:GMP::gmp>;$<LINK_ONLY:OpenSSL::Crypto>;$<LINK_ONLY:Threads::Threads>>")
  set(gpucrypt_pc_requires "gmp libcrypto >= 3")
  set(gpucrypt_pc_libs "-pthread")
  if(gpucrypt_shared_runtime)
    target_link_libraries(gpucrypt INTERFACE
      "$<INSTALL_INTERFACE:$<INSTALL_PREFIX>/${CMAKE_INSTALL_LIBDIR}/gpucrypt/${gpucrypt_shared_runtime}>")
    string(APPEND gpucrypt_pc_libs " -L\${libdir}/gpucrypt -l:${gpucrypt_shared_runtime} -Wl,-rpath,\${libdir}/gpucrypt")
  elseif(gpucrypt_cudart)
    target_link_libraries(gpucrypt INTERFACE "$<INSTALL_INTERFACE:$<LINK_ONLY:dl>;$<LINK_ONLY:rt>>")
    string(APPEND gpucrypt_pc_libs " -ldl -lrt")
  endif()
  install(FILES cmake/FindGMP.cmake DESTINATION "${gpucrypt_config_dir}")
endif()

configure_file(cmake/gpucrypt-config.cmake.in gpucrypt-config.cmake @ONLY)
write_basic_package_version_file(gpucrypt-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES "${PROJECT_BINARY_DIR}/gpucrypt-config.cmake" "${PROJECT_BINARY_DIR}/gpucrypt-config-version.cmake"
  DESTINATION "${gpucrypt_config_dir}")

file(RELATIVE_PATH gpucrypt_pc_includes "${CMAKE_INSTALL_FULL_LIBDIR}" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
configure_file(cmake/gpucrypt.pc.in gpucrypt.pc @ONLY)
install(FILES "${PROJECT_BINARY_DIR}/gpucrypt.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")

# The C library is a package of its own, since its users need neither C++ nor the headers of GMP and OpenSSL.
if(TARGET gpucrypt_c)
  set(gpucrypt_c_config_dir "${CMAKE_INSTALL_LIBDIR}/cmake/gpucrypt-c")
  target_include_directories(gpucrypt_c INTERFACE "$<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>")
  gpucrypt_install_program(gpucrypt_c "${CMAKE_INSTALL_LIBDIR}" EXPORT gpucrypt-c)
  install(FILES include/gpucrypt.h TYPE INCLUDE)
  install(EXPORT gpucrypt-c NAMESPACE gpucrypt:: FILE gpucrypt-c-targets.cmake DESTINATION "${gpucrypt_c_config_dir}")
  install(FILES cmake/gpucrypt-c-config.cmake DESTINATION "${gpucrypt_c_config_dir}")
  install(FILES "${PROJECT_BINARY_DIR}/gpucrypt-config-version.cmake" DESTINATION "${gpucrypt_c_config_dir}"
    RENAME gpucrypt-c-config-version.cmake)
  configure_file(cmake/gpucrypt-c.pc.in gpucrypt-c.pc @ONLY)
  install(FILES "${PROJECT_BINARY_DIR}/gpucrypt-c.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")
endif()

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR DEB TGZ)
  set(CPACK_PACKAGE_NAME libgpucrypt)
  set(CPACK_PACKAGE_FILE_NAME "libgpucrypt-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR}")
  set(CPACK_PACKAGE_CONTACT "The libgpucrypt maintainers")
  set(CPACK_PACKAGE_DESCRIPTION "Modular arithmetic, primes, RSA, ML-KEM and NTRU on NVIDIA GPUs and the CPU's vector units.")
  set(CPACK_STRIP_FILES ON)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SECTION libs)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  include(CPack)
endif()
