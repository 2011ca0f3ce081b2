target_sources(meshsmith_tests PRIVATE attachments_test.cpp custody_test.cpp fixtures.cpp queue_test.cpp site.cpp tasks_test.cpp vault_test.cpp)
target_link_libraries(meshsmith_tests PRIVATE meshsmith_grid meshsmith_worker)
