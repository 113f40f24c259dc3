# find_package(penstock) defines penstock_add_plugin() and these targets:
#   penstock::sdk        the headers, which are all that a plugin needs
#   penstock::runtime    libpenstock, for <penstock/app.hpp> and <penstock/testing.hpp>
#   penstock::allocator  replaces a program's malloc with the command's
#   penstock::cli        the command
# Every path is relative to this file, so it serves a build folder and a moved archive alike.
include(${CMAKE_CURRENT_LIST_DIR}/Plugin.cmake)
if(TARGET penstock::sdk)
  return()
endif()
get_filename_component(penstock_PREFIX ${CMAKE_CURRENT_LIST_DIR}/../../.. ABSOLUTE)

add_library(penstock::sdk INTERFACE IMPORTED)
target_include_directories(penstock::sdk INTERFACE ${penstock_PREFIX}/include)
target_compile_features(penstock::sdk INTERFACE cxx_std_20)

add_executable(penstock::cli IMPORTED)
set_target_properties(penstock::cli PROPERTIES IMPORTED_LOCATION ${penstock_PREFIX}/bin/penstock)

add_library(penstock::runtime SHARED IMPORTED)
set_target_properties(penstock::runtime PROPERTIES
  IMPORTED_LOCATION ${penstock_PREFIX}/lib/libpenstock.so.1
  IMPORTED_SONAME libpenstock.so.1)
target_link_libraries(penstock::runtime INTERFACE penstock::sdk -pthread)
# The linker would check libpenstock against the compiler's own libstdc++, which may be older than
# the one that is loaded with it.
target_link_options(penstock::runtime INTERFACE LINKER:--allow-shlib-undefined)

# A C++ program may never name malloc itself, and the linker would then drop the library.
add_library(penstock::allocator INTERFACE IMPORTED)
target_link_libraries(penstock::allocator INTERFACE
  -Wl,--push-state,--no-as-needed ${penstock_PREFIX}/lib/libpenstock_malloc.so -Wl,--pop-state)

# An archive carries its libraries, and has no such file.
include(${CMAKE_CURRENT_LIST_DIR}/penstock-libraries.cmake OPTIONAL)
