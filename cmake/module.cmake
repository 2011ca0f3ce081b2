# For this project's own files; a program that embeds it keeps its own flags.
add_compile_options(
    -Wall -Wextra -Wpedantic -Wconversion -Wno-sign-conversion -Wno-missing-field-initializers
    # The files of a module are compiled together, where the full forms of these two would object to private names.
    -Wshadow=local -Wno-subobject-linkage
    # Fused multiply-adds round differently, and output must be the same bytes on every machine.
    -ffp-contract=off
    # Nothing reads errno or the floating-point flags, and keeping them stops loops from vectorising.
    -fno-math-errno -fno-trapping-math)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
    add_compile_options(-march=x86-64-v2)
endif()
add_compile_definitions(JSON_USE_IMPLICIT_CONVERSIONS=0)

add_library(meshsmith_headers INTERFACE)
target_include_directories(meshsmith_headers INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_compile_features(meshsmith_headers INTERFACE cxx_std_23)

# `src` is on no include path. Each module has a folder of links to its own headers under this one, and sees only the
# folders of the modules that it uses. Including any other header fails to compile.
set(MESHSMITH_HEADER_LINKS ${PROJECT_BINARY_DIR}/headers)
file(REMOVE_RECURSE ${MESHSMITH_HEADER_LINKS})

# The target of a folder of `src`: mesh/lod is meshsmith_mesh_lod.
function(meshsmith_target_name result folder)
    string(REPLACE / _ name ${folder})
    set(${result} meshsmith_${name} PARENT_SCOPE)
endfunction()

# Gives a target the sources in some folders of `src`, and the headers and libraries that they may use.
function(meshsmith_add_folders target)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "FOLDERS;USES;LIBRARIES")
    set(visible ${MESHSMITH_HEADER_LINKS}/${target})
    foreach(folder IN LISTS arg_FOLDERS)
        set(path ${PROJECT_SOURCE_DIR}/src/${folder})
        file(GLOB sources CONFIGURE_DEPENDS ${path}/*.cpp)
        file(GLOB headers CONFIGURE_DEPENDS RELATIVE ${path} ${path}/*.hpp)
        target_sources(${target} PRIVATE ${sources})
        file(MAKE_DIRECTORY ${visible}/${folder})
        foreach(header IN LISTS headers)
            file(CREATE_LINK ${path}/${header} ${visible}/${folder}/${header} SYMBOLIC)
        endforeach()
    endforeach()

    foreach(folder IN LISTS arg_USES)
        meshsmith_target_name(used ${folder})
        if(NOT TARGET ${used})
            message(FATAL_ERROR "${target} may not use ${folder}: a module uses only those that are declared before it.")
        endif()
        target_link_libraries(${target} PUBLIC ${used})
        get_property(inherited TARGET ${used} PROPERTY MESHSMITH_VISIBLE_HEADERS)
        list(APPEND visible ${inherited})
    endforeach()
    list(REMOVE_DUPLICATES visible)
    set_property(TARGET ${target} PROPERTY MESHSMITH_VISIBLE_HEADERS ${visible})
    target_include_directories(${target} PRIVATE ${visible})
    target_link_libraries(${target} PUBLIC meshsmith_headers
        PRIVATE ${arg_LIBRARIES} $<BUILD_INTERFACE:$<COMPILE_ONLY:nlohmann_json::nlohmann_json>>)
endfunction()

# One static library, made of the files in one folder of `src`.
#   FOLDERS    further folders that belong to it
#   USES       other modules, by their folders. They must be declared already, which keeps dependencies one-way
#   LIBRARIES  third-party targets, hidden from the module's users
function(meshsmith_module folder)
    meshsmith_target_name(target ${folder})
    add_library(${target} STATIC)
    meshsmith_add_folders(${target} FOLDERS ${folder} ${ARGN})
endfunction()

# The same for a program. It keeps the path of the libraries that it was linked with when it is installed.
function(meshsmith_program name folder)
    add_executable(${name})
    meshsmith_add_folders(${name} FOLDERS ${folder} ${ARGN})
    add_dependencies(meshsmith_programs ${name})
    if(PROJECT_IS_TOP_LEVEL)
        set_target_properties(${name} PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
        install(TARGETS ${name})
    endif()
endfunction()
