add_library(meshsmith_fuzz_targets STATIC packing.cpp targets.cpp)
target_include_directories(meshsmith_fuzz_targets INTERFACE .)
target_link_libraries(meshsmith_fuzz_targets PUBLIC meshsmith_archive_reader)

# Only the fuzz preset can link it, but every build compiles it.
add_library(meshsmith_fuzzer OBJECT fuzzer.cpp)
target_link_libraries(meshsmith_fuzzer PUBLIC meshsmith_fuzz_targets)

if(NOT MESHSMITH_FUZZ)
    target_link_libraries(meshsmith_fuzz_targets PUBLIC meshsmith_scene)
    target_compile_options(meshsmith_fuzz_targets PRIVATE -O0)
    target_compile_options(meshsmith_fuzzer PRIVATE -O0)
    return()
endif()

# These folders hold no parser, so their objects are taken from the release build, which saves minutes.
foreach(module lod collision convert)
    file(GLOB_RECURSE objects CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/build/release/src/${module}/*.o)
    set_target_properties(meshsmith_${module} PROPERTIES SOURCES "${objects}" LINKER_LANGUAGE CXX)
endforeach()

# The readers alone, which spares building the network, the databases and the physics engine.
set(readers convert/assemble_faces.cpp protocol/bundle.cpp protocol/fields.cpp protocol/object.cpp protocol/ticket.cpp
    protocol/wearing.cpp scene/change.cpp scene/object.cpp)
list(TRANSFORM readers PREPEND ../src/)
target_sources(meshsmith_fuzz_targets PRIVATE ${readers})
target_link_libraries(meshsmith_fuzz_targets PRIVATE OpenSSL::Crypto)

add_executable(meshsmith-fuzz)
target_link_libraries(meshsmith-fuzz PRIVATE meshsmith_fuzzer)
target_link_options(meshsmith-fuzz PRIVATE -fsanitize=fuzzer)

target_precompile_headers(meshsmith_model PRIVATE ../cmake/precompiled.hpp)
foreach(module llsd image gltf slmesh slmaterial slprim opensim rig retarget surface gate prim
        archive_reader fuzz_targets)
    target_precompile_headers(meshsmith_${module} REUSE_FROM meshsmith_model)
endforeach()
