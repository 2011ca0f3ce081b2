# Programs that `./dev bench` builds and runs.
add_executable(meshsmith_bench_cooking EXCLUDE_FROM_ALL cooking.cpp)
target_include_directories(meshsmith_bench_cooking PRIVATE ../src)
target_link_libraries(meshsmith_bench_cooking PRIVATE meshsmith::physics)
