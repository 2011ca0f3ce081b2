# A program of its own, so that a reader's crash is only a refusal, and no service loads these libraries.
add_subdirectory(sources)
add_subdirectory(repair)
add_subdirectory(materials)
add_subdirectory(assimp)

add_executable(meshsmith-importer main.cpp pipeline.cpp summary.cpp)
target_link_libraries(meshsmith-importer PRIVATE meshsmith_archive_reader meshsmith_assimp meshsmith_repair)
