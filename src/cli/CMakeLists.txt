find_package(CLI11 CONFIG REQUIRED)
find_package(tomlplusplus CONFIG REQUIRED)

add_executable(meshsmith admin_command.cpp arguments.cpp commands.cpp config_file.cpp convert_command.cpp
    export_command.cpp import_command.cpp main.cpp model_input.cpp policy_source.cpp preview_child.cpp
    prim_command.cpp print.cpp progress_bar.cpp service_arguments.cpp service_command.cpp)
target_link_libraries(meshsmith PRIVATE meshsmith_archive_writer meshsmith_grid meshsmith_import meshsmith_preview meshsmith_region
    meshsmith_worker CLI11::CLI11 tomlplusplus::tomlplusplus)
add_dependencies(meshsmith meshsmith-importer)
# CLI11 and toml++ are slow to optimise, and run once.
if(NOT CMAKE_UNITY_BUILD)
    set_source_files_properties(arguments.cpp config_file.cpp service_arguments.cpp PROPERTIES COMPILE_OPTIONS -O1)
endif()

# The sanitizers need their own allocator.
if(NOT CMAKE_CXX_FLAGS_DEBUG MATCHES sanitize)
    find_package(mimalloc CONFIG REQUIRED)
    target_sources(meshsmith PRIVATE allocator.cpp)
    target_link_libraries(meshsmith PRIVATE mimalloc)
endif()
