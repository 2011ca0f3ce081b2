cmake_minimum_required(VERSION 3.28)
project(doorway LANGUAGES CXX)

find_package(meshsmith 0.4 REQUIRED)

add_executable(doorway doorway.cpp)
target_link_libraries(doorway PRIVATE meshsmith::meshsmith meshsmith::physics)
