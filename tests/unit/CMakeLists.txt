add_subdirectory(core)
add_subdirectory(config)
add_subdirectory(plugin)
add_subdirectory(observe)
