target_sources(meshsmith_tests PRIVATE bind_test.cpp fixtures.cpp retarget/retarget_test.cpp skeleton_test.cpp)
add_subdirectory(format)
