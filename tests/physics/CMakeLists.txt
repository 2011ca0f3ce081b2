target_sources(meshsmith_tests PRIVATE cache_test.cpp cast_test.cpp fixtures.cpp shape_test.cpp world_test.cpp)
target_link_libraries(meshsmith_tests PRIVATE meshsmith::physics)
