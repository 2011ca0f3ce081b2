target_sources(meshsmith_tests PRIVATE authored_test.cpp bounding_hull_test.cpp convex_hull_test.cpp corpus_test.cpp
    decompose_test.cpp scene.cpp source_test.cpp)
set_source_files_properties(scene.cpp TARGET_DIRECTORY meshsmith_tests PROPERTIES COMPILE_OPTIONS -O1
    SKIP_PRECOMPILE_HEADERS ON)
