penstock_module(config penstock_kafka absl::strings absl::str_format absl::time yaml-cpp::yaml-cpp)
# This runs once, at start-up, so it is built for a quick build rather than a quick run.
target_compile_options(penstock_config PRIVATE -O0)

# The C library has iconv, but where GNU libiconv is installed its header is the one that is found.
find_library(PENSTOCK_ICONV iconv)
if(PENSTOCK_ICONV)
  target_link_libraries(penstock_config PRIVATE ${PENSTOCK_ICONV})
endif()
