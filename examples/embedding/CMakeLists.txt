cmake_minimum_required(VERSION 3.21)
project(tally LANGUAGES CXX)

if(NOT TARGET penstock::sdk)
  find_package(penstock CONFIG REQUIRED)
endif()

add_executable(tally main.cpp)
target_link_libraries(tally PRIVATE penstock::runtime penstock::allocator)
