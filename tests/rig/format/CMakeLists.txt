target_sources(meshsmith_tests PRIVATE reading_test.cpp skinning.cpp writing_test.cpp)
