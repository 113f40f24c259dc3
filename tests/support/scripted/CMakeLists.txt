add_library(penstock_journal STATIC journal.cpp)
target_include_directories(penstock_journal PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(penstock_journal PUBLIC penstock_sdk)

add_library(scripted_handlers STATIC handlers.cpp script.cpp)
target_link_libraries(scripted_handlers PUBLIC penstock_journal Threads::Threads)

foreach(kind single batch async hooked)
  add_library(scripted_${kind} MODULE entry.cpp)
  target_compile_definitions(scripted_${kind} PRIVATE KIND=${kind})
  target_link_libraries(scripted_${kind} PRIVATE scripted_handlers)
endforeach()

# All that the pytest harness runs.
add_custom_target(harness)
add_dependencies(harness penstock check_history scripted_single scripted_batch scripted_async
                 scripted_hooked)
