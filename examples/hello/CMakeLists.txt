cmake_minimum_required(VERSION 3.21)
project(hello LANGUAGES CXX)

if(NOT TARGET penstock::sdk)
  find_package(penstock CONFIG REQUIRED)
endif()

penstock_add_plugin(hello hello.cpp)
