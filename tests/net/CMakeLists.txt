target_sources(meshsmith_tests PRIVATE
    client_test.cpp fixtures.cpp limits_test.cpp log_test.cpp message_test.cpp server_test.cpp)
target_link_libraries(meshsmith_tests PRIVATE meshsmith_net)
