# For the tests of embedding and of the crash report.
add_executable(steered programs/steered.cpp)
target_link_libraries(steered PRIVATE penstock::runtime)
target_compile_options(steered PRIVATE -O0)
penstock_add_plugin(bottomless programs/bottomless.c)
