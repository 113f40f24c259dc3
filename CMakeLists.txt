cmake_minimum_required(VERSION 3.25)
project(penstock VERSION 0.1.0 LANGUAGES C CXX)

include(cmake/Sdk.cmake)
option(PENSTOCK_RUNTIME "Build the command and libpenstock, not only the SDK" ${PROJECT_IS_TOP_LEVEL})
if(NOT PENSTOCK_RUNTIME)
  return()
endif()

option(PENSTOCK_TESTS "Build the tests, benchmarks and examples" ${PROJECT_IS_TOP_LEVEL})
set(PENSTOCK_SANITIZE "" CACHE STRING "Value for -fsanitize=, or empty")

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
# Each target compiles as one unit. That inlines a record's path across the core's files, and parses
# the slow headers once; names in unnamed namespaces must therefore differ within a folder.
set(CMAKE_UNITY_BUILD ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

add_compile_options(-Wall -Wextra -Wshadow -Wno-missing-field-initializers)
if(PENSTOCK_SANITIZE)
  add_compile_options(-fsanitize=${PENSTOCK_SANITIZE} -fno-sanitize-recover=all
                      -fno-omit-frame-pointer)
  # With these, GCC cannot compile Abseil's hash tables. A null pointer still faults when used.
  add_compile_options(-fno-sanitize=null,nonnull-attribute,returns-nonnull-attribute)
  # Or they change their layout, and no longer match the library that was built without sanitizers.
  add_compile_definitions(NDEBUG_SANITIZER)
  add_link_options(-fsanitize=${PENSTOCK_SANITIZE})
endif()

include(cmake/Dependencies.cmake)
add_subdirectory(framework)
add_subdirectory(plugins)
include(cmake/Install.cmake)

if(PENSTOCK_TESTS)
  enable_testing()
  add_subdirectory(examples)
  add_subdirectory(tests)
endif()
