add_library(penstock_journal STATIC journal.cpp)
target_include_directories(penstock_journal PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(penstock_journal PUBLIC penstock_sdk)
