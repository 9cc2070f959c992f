# The package gpucrypt, in this build's python/gpucrypt, so that PYTHONPATH=BUILD/python finds it.
if(NOT SKBUILD)
  set(Python_EXECUTABLE "${GPUCRYPT_PYTHON}")
endif()
find_package(Python 3.11 COMPONENTS Interpreter Development.Module)
if(NOT Python_FOUND)
  message(FATAL_ERROR "The package needs Python 3.11 or later with its headers. "
    "Install python3-dev (Debian, Ubuntu) or python3-devel (Fedora).")
endif()
execute_process(COMMAND "${Python_EXECUTABLE}" -c "import nanobind; print(*nanobind.__path__, end='')"
  OUTPUT_VARIABLE nanobind_folder RESULT_VARIABLE failed ERROR_QUIET)
if(failed)
  message(FATAL_ERROR "The package needs nanobind. Install it: ${Python_EXECUTABLE} -m pip install nanobind")
endif()

# nanobind as one unit, with the options that its nb_combined.cpp asks for. pip puts it in a new folder for each build,
# and the link hides that from ccache.
set(nanobind "${CMAKE_CURRENT_BINARY_DIR}/deps/nanobind")
file(MAKE_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/deps")
file(REMOVE "${nanobind}")
file(CREATE_LINK "${nanobind_folder}" "${nanobind}" SYMBOLIC)
add_library(gpucrypt_nanobind STATIC "${nanobind}/src/nb_combined.cpp")
target_include_directories(gpucrypt_nanobind SYSTEM PUBLIC "${nanobind}/include" PRIVATE "${nanobind}/ext/robin_map/include")
target_link_libraries(gpucrypt_nanobind PUBLIC Python::Module)
target_compile_features(gpucrypt_nanobind PUBLIC cxx_std_20)
target_compile_definitions(gpucrypt_nanobind PRIVATE NB_BUILD NB_COMPACT_ASSERTIONS)
# The time is spent in the library, so this code had better be quick to compile.
target_compile_options(gpucrypt_nanobind PRIVATE -fno-strict-aliasing PUBLIC -O1)
set_target_properties(gpucrypt_nanobind PROPERTIES
  POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden EXPORT_COMPILE_COMMANDS OFF)

set(package "${CMAKE_CURRENT_BINARY_DIR}/gpucrypt")
gpucrypt_find_sources(bindings bindings/*.cpp)
Python_add_library(gpucrypt_python MODULE WITH_SOABI ${bindings})
gpucrypt_set_defaults(gpucrypt_python)
gpucrypt_compile_by_folder(gpucrypt_python)
target_link_libraries(gpucrypt_python PRIVATE gpucrypt_objects gpucrypt_nanobind)
target_link_options(gpucrypt_python PRIVATE "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
set_target_properties(gpucrypt_python PROPERTIES
  OUTPUT_NAME _native LIBRARY_OUTPUT_DIRECTORY "${package}" CXX_VISIBILITY_PRESET hidden)

# The extension's stubs. It is imported from a package that has nothing else, and so needs no NumPy.
set(bare "${CMAKE_CURRENT_BINARY_DIR}/deps/bare")
file(CONFIGURE OUTPUT "${bare}/gpucrypt/__init__.py" CONTENT "__path__ = [r'${package}']\n")
add_custom_command(TARGET gpucrypt_python POST_BUILD VERBATIM
  COMMAND Python::Interpreter -m nanobind.stubgen --quiet -i "${bare}" -m gpucrypt._native --recursive -O "${package}")

# Links, so that an edit needs no build.
file(GLOB modules CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}/gpucrypt" gpucrypt/*)
list(REMOVE_ITEM modules __pycache__)
file(MAKE_DIRECTORY "${package}")
file(GLOB earlier "${package}/*")
foreach(entry IN LISTS earlier)
  if(IS_SYMLINK "${entry}")
    file(REMOVE "${entry}")
  endif()
endforeach()
foreach(module IN LISTS modules)
  file(CREATE_LINK "${CMAKE_CURRENT_SOURCE_DIR}/gpucrypt/${module}" "${package}/${module}" SYMBOLIC)
endforeach()

if(SKBUILD)
  install(TARGETS gpucrypt_python DESTINATION gpucrypt)
  install(DIRECTORY "${package}/_native" DESTINATION gpucrypt)
endif()
