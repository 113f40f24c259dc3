find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)

# Older releases drop records in a cooperative rebalance.
pkg_check_modules(rdkafka REQUIRED IMPORTED_TARGET rdkafka>=2.14.1)

find_package(absl CONFIG REQUIRED)
find_package(CLI11 CONFIG REQUIRED)
find_package(httplib CONFIG REQUIRED)
find_package(nlohmann_json CONFIG REQUIRED)
find_package(prometheus-cpp CONFIG REQUIRED)
find_package(spdlog CONFIG REQUIRED)
find_package(TBB CONFIG REQUIRED)
find_package(yaml-cpp CONFIG REQUIRED)

find_path(PENSTOCK_CONCURRENTQUEUE blockingconcurrentqueue.h
          PATH_SUFFIXES concurrentqueue concurrentqueue/moodycamel)
if(NOT PENSTOCK_CONCURRENTQUEUE)
  include(FetchContent)
  FetchContent_Declare(concurrentqueue
    GIT_REPOSITORY https://github.com/cameron314/concurrentqueue.git
    GIT_TAG v1.0.5
    SOURCE_SUBDIR headers-only)
  FetchContent_MakeAvailable(concurrentqueue)
  set(PENSTOCK_CONCURRENTQUEUE ${concurrentqueue_SOURCE_DIR})
endif()
add_library(penstock_concurrentqueue INTERFACE)
target_include_directories(penstock_concurrentqueue SYSTEM INTERFACE ${PENSTOCK_CONCURRENTQUEUE})
# Its fences are not modelled by ThreadSanitizer: see tests/support/tsan.supp.
if(PENSTOCK_SANITIZE MATCHES thread AND CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  target_compile_options(penstock_concurrentqueue INTERFACE -Wno-tsan)
endif()
