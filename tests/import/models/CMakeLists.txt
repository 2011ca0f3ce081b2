target_sources(meshsmith_tests PRIVATE formats_test.cpp quirks_test.cpp real_files_test.cpp)
