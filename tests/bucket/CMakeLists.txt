target_sources(meshsmith_tests PRIVATE bucket_test.cpp mock_bucket.cpp scaling_test.cpp seaweed.cpp)
