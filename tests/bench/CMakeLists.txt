find_package(CURL REQUIRED)
find_package(fmt CONFIG REQUIRED)
find_package(simdjson CONFIG REQUIRED)

add_library(bench_work STATIC native/work.cpp)
target_link_libraries(bench_work PRIVATE simdjson::simdjson)

add_library(bench_client STATIC native/client.cpp)
target_link_libraries(bench_client PUBLIC PkgConfig::rdkafka)

add_executable(bench_tool native/main.cpp native/generate.cpp native/bare_loops.cpp
                          native/http_loop.cpp native/sinks.cpp)
target_link_libraries(bench_tool PRIVATE bench_work bench_client CURL::libcurl fmt::fmt)

add_executable(bench_ceiling native/ceiling.cpp)
target_link_libraries(bench_ceiling PRIVATE penstock_allocator bench_work bench_client)

foreach(shape single batch async)
  add_library(bench_${shape} MODULE native/${shape}_plugin.cpp)
  target_link_libraries(bench_${shape} PRIVATE penstock::sdk bench_work)
endforeach()

add_executable(bench_embedded native/embedded.cpp)
target_link_libraries(bench_embedded PRIVATE penstock::runtime penstock_allocator bench_work)
