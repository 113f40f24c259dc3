add_subdirectory(checker)
add_subdirectory(scripted)
