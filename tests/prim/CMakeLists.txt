target_sources(meshsmith_tests PRIVATE
    collision_test.cpp command_test.cpp cooking_test.cpp corpus_test.cpp description_test.cpp fixtures.cpp
    geometry_test.cpp sculpt_test.cpp)
