# For programs to link. The sanitizers need an allocator of their own.
if(PENSTOCK_SANITIZE)
  add_library(penstock_allocator INTERFACE)
  return()
endif()
find_package(mimalloc CONFIG REQUIRED)
add_library(penstock_allocator OBJECT allocator.cpp)
target_link_libraries(penstock_allocator PUBLIC mimalloc)
