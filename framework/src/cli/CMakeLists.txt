add_subdirectory(../allocator ../allocator)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(penstock ${sources})
target_compile_definitions(penstock PRIVATE PENSTOCK_VERSION="${PROJECT_VERSION}")
target_include_directories(penstock PRIVATE ${PROJECT_SOURCE_DIR}/framework/src)
target_link_libraries(penstock PRIVATE CLI11::CLI11 spdlog::spdlog nlohmann_json::nlohmann_json penstock_core)
foreach(module runtime observe plugin config kafka)
  target_link_libraries(penstock PRIVATE $<TARGET_NAME_IF_EXISTS:penstock_${module}>)
endforeach()
# Parsing a command line gains nothing from the optimiser, which takes long over CLI11.
set_source_files_properties(main.cpp PROPERTIES COMPILE_OPTIONS -O0)
target_link_libraries(penstock PRIVATE penstock_allocator)
