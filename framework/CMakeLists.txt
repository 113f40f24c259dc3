add_library(penstock_sdk INTERFACE)
add_library(penstock::sdk ALIAS penstock_sdk)
target_include_directories(penstock_sdk INTERFACE $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)

# Builds the calling folder as the static library penstock_<name>, linked to the other arguments.
function(penstock_module name)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_library(penstock_${name} STATIC ${sources})
  target_include_directories(penstock_${name} PUBLIC ${PROJECT_SOURCE_DIR}/framework/src)
  target_link_libraries(penstock_${name} PUBLIC penstock_sdk ${ARGN})
endfunction()

add_subdirectory(src/core)
