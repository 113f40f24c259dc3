cmake_minimum_required(VERSION 3.21)
project(large_orders LANGUAGES CXX)

if(NOT TARGET penstock::sdk)
  find_package(penstock CONFIG REQUIRED)
endif()
find_package(simdjson CONFIG REQUIRED)

penstock_add_plugin(large_orders large_orders.cpp)
target_link_libraries(large_orders PRIVATE simdjson::simdjson)
