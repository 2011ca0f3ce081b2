target_sources(meshsmith_tests PRIVATE formats_test.cpp real_files_test.cpp)
