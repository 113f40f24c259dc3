penstock_tests(plugin penstock_plugin)
target_compile_definitions(plugin_tests PRIVATE TEST_PLUGINS="${CMAKE_CURRENT_BINARY_DIR}")
add_dependencies(plugin_tests jsonl_plugin)

file(GLOB broken_plugins CONFIGURE_DEPENDS broken/*.c)
foreach(source IN LISTS broken_plugins)
  cmake_path(GET source STEM fault)
  penstock_add_plugin(broken_${fault} ${source})
  add_dependencies(plugin_tests broken_${fault})
endforeach()

add_library(frozen MODULE abi_v1/frozen.c)
target_include_directories(frozen PRIVATE abi_v1)
set_target_properties(frozen PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
add_dependencies(plugin_tests frozen)

# For the integration tests of embedding and of the crash report.
add_executable(steered programs/steered.cpp)
target_link_libraries(steered PRIVATE penstock::runtime)
target_compile_options(steered PRIVATE -O0)
penstock_add_plugin(bottomless programs/bottomless.c)
