# All that a plugin's author needs, and none of Penstock's dependencies.
add_library(penstock_sdk INTERFACE)
add_library(penstock::sdk ALIAS penstock_sdk)
target_include_directories(penstock_sdk INTERFACE ${PROJECT_SOURCE_DIR}/framework/include)
target_compile_features(penstock_sdk INTERFACE cxx_std_20)

include(${CMAKE_CURRENT_LIST_DIR}/Plugin.cmake)
