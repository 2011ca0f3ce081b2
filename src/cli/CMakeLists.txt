add_executable(meshsmith arguments.cpp commands.cpp convert_command.cpp main.cpp prim_command.cpp print.cpp
    progress_bar.cpp)
target_link_libraries(meshsmith PRIVATE meshsmith_convert meshsmith_store CLI11::CLI11)
# CLI11 is slow to optimise, and runs once.
set_source_files_properties(arguments.cpp PROPERTIES COMPILE_OPTIONS -O1)

# The sanitizers need their own allocator.
if(NOT CMAKE_CXX_FLAGS_DEBUG MATCHES sanitize)
    find_package(mimalloc CONFIG REQUIRED)
    target_sources(meshsmith PRIVATE allocator.cpp)
    target_link_libraries(meshsmith PRIVATE mimalloc)
endif()
