# For this project's own files; a program that embeds it keeps its own flags.
add_compile_options(
    -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion -Wno-missing-field-initializers
    # Fused multiply-adds round differently, and output must be the same bytes on every machine.
    -ffp-contract=off
    # Nothing reads errno or the floating-point flags, and keeping them stops loops from vectorising.
    -fno-math-errno -fno-trapping-math)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
    add_compile_options(-march=x86-64-v2)
endif()
include_directories(${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src)

add_library(meshsmith_headers INTERFACE)
target_include_directories(meshsmith_headers INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_compile_features(meshsmith_headers INTERFACE cxx_std_23)

# Sharing one parse of the common headers saves about a fifth of the modules' build. A unity build has no need of it.
if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_UNITY_BUILD)
    file(CONFIGURE OUTPUT precompiled.cpp CONTENT "")
    add_library(meshsmith_precompiled OBJECT ${PROJECT_BINARY_DIR}/precompiled.cpp)
    target_precompile_headers(meshsmith_precompiled PRIVATE ${CMAKE_CURRENT_LIST_DIR}/precompiled.hpp)
endif()

# One static library for the current folder.
#   USES       modules of this project, which must be declared already: that keeps dependencies one-way
#   LIBRARIES  third-party targets, hidden from the module's users
function(meshsmith_module name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;USES;LIBRARIES")
    add_library(meshsmith_${name} STATIC ${arg_SOURCES})
    target_link_libraries(meshsmith_${name} PUBLIC meshsmith_headers PRIVATE ${arg_LIBRARIES})
    if(TARGET meshsmith_precompiled)
        target_precompile_headers(meshsmith_${name} REUSE_FROM meshsmith_precompiled)
    endif()
    foreach(used IN LISTS arg_USES)
        if(NOT TARGET meshsmith_${used})
            message(FATAL_ERROR "${name} may not use ${used}: see the order in the top CMakeLists.txt")
        endif()
        target_link_libraries(meshsmith_${name} PUBLIC meshsmith_${used})
    endforeach()
endfunction()
