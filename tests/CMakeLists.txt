find_package(GTest CONFIG REQUIRED)
find_package(Qhull CONFIG REQUIRED)
find_package(rapidcheck CONFIG REQUIRED)
include(GoogleTest)

add_executable(meshsmith_tests
    support/drawn.cpp support/glb_builder.cpp support/image_files.cpp support/pictures.cpp support/programs.cpp
    support/qhull.cpp support/service.cpp support/shapes.cpp
    core/core_test.cpp
    model/model_test.cpp
    formats/gltf_test.cpp formats/image_test.cpp formats/llsd_test.cpp formats/slmaterial_test.cpp
    formats/slmesh_test.cpp formats/slprim_test.cpp
    lod/authored_test.cpp lod/generated_test.cpp lod/skinned_test.cpp
    surface/bake_test.cpp surface/sampling_test.cpp surface/texture_test.cpp
    gate/gate_test.cpp
    convert/assemble_test.cpp convert/convert_test.cpp convert/corpus_test.cpp convert/oracle_test.cpp
    convert/generator_test.cpp convert/property_test.cpp
    worker/worker_test.cpp
    cli/cli_test.cpp cli/services_test.cpp)
add_subdirectory(prim)
target_include_directories(meshsmith_tests PRIVATE .)
target_link_libraries(meshsmith_tests PRIVATE meshsmith_convert meshsmith_store GTest::gmock GTest::gtest_main
    libdeflate::libdeflate_shared libjpeg-turbo::turbojpeg Qhull::qhull_r rapidcheck)
# Test code is long and runs once, so optimising it would cost more time than it saves.
target_compile_options(meshsmith_tests PRIVATE -O0)
set_source_files_properties(support/drawn.cpp support/pictures.cpp support/shapes.cpp PROPERTIES COMPILE_OPTIONS -O1
    SKIP_PRECOMPILE_HEADERS ON)
target_precompile_headers(meshsmith_tests PRIVATE ../cmake/precompiled.hpp)
target_compile_definitions(meshsmith_tests PRIVATE MESHSMITH_FOR_TESTS)
set_source_files_properties(support/programs.cpp PROPERTIES COMPILE_DEFINITIONS
    "MESHSMITH_SOURCE=\"${PROJECT_SOURCE_DIR}\";MESHSMITH_PROGRAM=\"$<TARGET_FILE:meshsmith>\"")
add_dependencies(meshsmith_tests meshsmith)
add_subdirectory(bucket)
add_subdirectory(collision)
add_subdirectory(crossing)
add_subdirectory(faults)
add_subdirectory(fuzz)
add_subdirectory(import)
add_subdirectory(grid)
add_subdirectory(net)
add_subdirectory(physics)
add_subdirectory(region)
add_subdirectory(rig)
add_subdirectory(scene)
add_subdirectory(ship)

# In a unity build, each folder's tests are one file.
set_target_properties(meshsmith_tests PROPERTIES UNITY_BUILD_MODE GROUP)
get_target_property(sources meshsmith_tests SOURCES)
foreach(source IN LISTS sources)
    cmake_path(ABSOLUTE_PATH source)
    cmake_path(RELATIVE_PATH source OUTPUT_VARIABLE path)
    string(REGEX REPLACE "/.*" "" folder ${path})
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${folder})
endforeach()

# The seed is fixed so that a failure can be repeated; run the binary with another RC_PARAMS to explore.
gtest_discover_tests(meshsmith_tests DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60
    PROPERTIES TIMEOUT 600 ENVIRONMENT "RC_PARAMS=seed=49")

# The previewer's tests are in JavaScript, and drive the program through a browser.
file(GLOB web_tests CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/web/tests/*.test.js)
foreach(file IN LISTS web_tests)
    cmake_path(GET file STEM name)
    add_test(NAME Web.${name} COMMAND ${NODE} --test --test-reporter=tap ${file} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
    set_tests_properties(Web.${name} PROPERTIES TIMEOUT 600 PROCESSORS 2 SKIP_REGULAR_EXPRESSION "# pass 0\n# fail 0"
        ENVIRONMENT MESHSMITH_PROGRAM=$<TARGET_FILE:meshsmith>)
endforeach()
