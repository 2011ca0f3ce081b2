target_sources(meshsmith_tests PRIVATE crash_test.cpp crossing_test.cpp fixtures.cpp relay.cpp)
