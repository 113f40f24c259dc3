add_library(penstock_checker STATIC checker.cpp)
target_include_directories(penstock_checker PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(penstock_checker PRIVATE fmt::fmt)

penstock_tests(checker penstock_checker)

add_executable(check_history main.cpp)
target_link_libraries(check_history PRIVATE penstock_checker penstock_core penstock_journal)
