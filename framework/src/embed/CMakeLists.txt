file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(penstock_library SHARED ${sources})
add_library(penstock::runtime ALIAS penstock_library)
target_link_libraries(penstock_library PUBLIC penstock_sdk Threads::Threads
                      PRIVATE penstock_runtime penstock_observe penstock_plugin penstock_config)
# It exports its C interface and nothing else, so none of its C++ can meet a user's.
target_link_options(penstock_library PRIVATE
                    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
set_target_properties(penstock_library PROPERTIES
  OUTPUT_NAME penstock
  SOVERSION 1
  INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS penstock_library LIBRARY DESTINATION lib)

# The command's allocator, for programs that choose it. An installation has it as a library.
add_library(penstock::allocator ALIAS penstock_allocator)
if(NOT PENSTOCK_SANITIZE)
  add_library(penstock_malloc SHARED)
  target_link_libraries(penstock_malloc PRIVATE penstock_allocator)
  set_target_properties(penstock_malloc PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
  add_dependencies(penstock_library penstock_malloc)
  install(TARGETS penstock_malloc LIBRARY DESTINATION lib)
endif()
