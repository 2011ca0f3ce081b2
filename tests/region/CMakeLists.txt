target_sources(meshsmith_tests PRIVATE
    access_test.cpp cache_test.cpp fixtures.cpp preview_test.cpp real_grid_test.cpp service_test.cpp upload_test.cpp
    viewer_test.cpp viewer_upload_test.cpp)
target_link_libraries(meshsmith_tests PRIVATE meshsmith_region)
