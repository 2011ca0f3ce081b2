target_sources(meshsmith_tests PRIVATE border_test.cpp clients_test.cpp collision_test.cpp fixtures.cpp objects_test.cpp
                                       wearing_test.cpp)
target_link_libraries(meshsmith_tests PRIVATE meshsmith_region)
