cmake_minimum_required(VERSION 3.21)
project(@NAME@ LANGUAGES CXX)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE RelWithDebInfo)
endif()

# It takes the Penstock whose `bin` is on the PATH, or else the one that wrote this project.
find_package(penstock CONFIG REQUIRED PATHS [==[@PREFIX@]==])

penstock_add_plugin(plugin handler.cpp)
set_target_properties(plugin PROPERTIES OUTPUT_NAME [[@NAME@]])

enable_testing()
add_test(NAME records COMMAND penstock::cli test app.yaml records.jsonl
         WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
set_tests_properties(records PROPERTIES ENVIRONMENT PLUGIN_FILE=$<TARGET_FILE:plugin>)
