option(PENSTOCK_FUZZ "Link the fuzzers; scripts/fuzz.sh sets this" OFF)

# Each fuzzer defines the same entry point, and links only some files of a module.
set(CMAKE_UNITY_BUILD OFF)

set(src ${PROJECT_SOURCE_DIR}/framework/src)
add_library(fuzz_dependencies INTERFACE)
target_include_directories(fuzz_dependencies INTERFACE ${src})
target_link_libraries(fuzz_dependencies INTERFACE penstock_sdk absl::crc32c absl::strings absl::time
  nlohmann_json::nlohmann_json PkgConfig::rdkafka spdlog::spdlog yaml-cpp::yaml-cpp
  $<$<BOOL:${PENSTOCK_ICONV}>:${PENSTOCK_ICONV}>)

if(NOT PENSTOCK_FUZZ)
  # Every release build compiles them, so that they keep up with what they call.
  if(NOT PENSTOCK_SANITIZE)
    file(GLOB sources CONFIGURE_DEPENDS *.cpp)
    add_library(fuzzers OBJECT ${sources})
    target_link_libraries(fuzzers PRIVATE fuzz_dependencies)
    target_compile_options(fuzzers PRIVATE -O0)
  endif()
  return()
endif()

# Only the parsers are built with the fuzzer's instrumentation, not the modules around them.
file(GLOB parsers CONFIGURE_DEPENDS ${src}/config/*.cpp)
list(REMOVE_ITEM parsers ${src}/config/read_file.cpp)
add_library(fuzzed STATIC ${parsers} check_configuration.cpp ${src}/core/commit_metadata.cpp
  ${src}/kafka/property_check.cpp ${src}/plugin/json_text.cpp ${src}/plugin/records_file.cpp
  ${src}/plugin/trial.cpp)
# The records parser needs one function of this file; the linker drops the rest.
set_source_files_properties(${src}/plugin/trial.cpp PROPERTIES
  COMPILE_OPTIONS "-O0;-fno-sanitize=all;-ffunction-sections;-fdata-sections")
target_link_libraries(fuzzed PUBLIC fuzz_dependencies)

foreach(name commit_metadata configuration properties records)
  add_executable(fuzz_${name} ${name}_fuzzer.cpp)
  target_link_libraries(fuzz_${name} PRIVATE fuzzed)
  target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer LINKER:--gc-sections)
endforeach()
