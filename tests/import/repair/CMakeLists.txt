find_package(draco CONFIG REQUIRED)

target_sources(meshsmith_tests PRIVATE embedding_test.cpp geometry_test.cpp)
target_link_libraries(meshsmith_tests PRIVATE draco::draco meshoptimizer::meshoptimizer)
