# penstock_add_plugin(NAME SOURCE...) builds the plugin libNAME.so, in the current binary folder.
# Add the libraries that it needs with target_link_libraries(NAME PRIVATE ...).
function(penstock_add_plugin name)
  add_library(${name} MODULE ${ARGN})
  target_link_libraries(${name} PRIVATE penstock::sdk)
  set_target_properties(${name} PROPERTIES
    LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}
    C_VISIBILITY_PRESET hidden
    CXX_VISIBILITY_PRESET hidden
    VISIBILITY_INLINES_HIDDEN ON)
endfunction()
