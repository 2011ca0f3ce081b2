# Installs the public headers, the modules behind them, and what `find_package(meshsmith)` reads.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

# Adds to the list `result` a module, and every module that it uses.
function(meshsmith_collect_modules result module)
    if(module MATCHES "^meshsmith_" AND NOT module IN_LIST ${result})
        list(APPEND ${result} ${module})
        get_property(linked TARGET ${module} PROPERTY INTERFACE_LINK_LIBRARIES)
        foreach(used IN LISTS linked)
            meshsmith_collect_modules(${result} ${used})
        endforeach()
    endif()
    return(PROPAGATE ${result})
endfunction()

meshsmith_collect_modules(library_modules meshsmith_mesh_convert)
meshsmith_collect_modules(library_modules meshsmith_physics)
foreach(module IN LISTS library_modules)
    string(REPLACE meshsmith_ private_ name ${module})
    set_target_properties(${module} PROPERTIES EXPORT_NAME ${name})
endforeach()
set_target_properties(meshsmith_mesh_convert PROPERTIES EXPORT_NAME meshsmith)
set_target_properties(meshsmith_physics PROPERTIES EXPORT_NAME physics)

install(DIRECTORY include/meshsmith TYPE INCLUDE)
install(TARGETS ${library_modules} EXPORT meshsmith
    ARCHIVE DESTINATION ${CMAKE_INSTALL_LIBDIR}/meshsmith
    INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/meshsmith)
set(version_file ${PROJECT_BINARY_DIR}/meshsmith-config-version.cmake)
# A program that was written for an earlier release keeps working.
write_basic_package_version_file(${version_file} COMPATIBILITY AnyNewerVersion)
install(EXPORT meshsmith NAMESPACE meshsmith:: FILE meshsmith-targets.cmake DESTINATION ${package_folder})
install(FILES cmake/meshsmith-config.cmake ${version_file} src/physics/startup/require_avx2.cpp
    DESTINATION ${package_folder})
