find_package(Jolt CONFIG REQUIRED)

# Another engine would be a folder beside jolt/ that defines what engine.hpp declares.
meshsmith_module(physics FOLDERS physics/jolt USES mesh/collision os
    LIBRARIES libdeflate::libdeflate_shared $<LINK_ONLY:Jolt::Jolt>)
add_library(meshsmith::physics ALIAS meshsmith_physics)

# Jolt's target is only linked, and its instruction-set flags are left out: the linker keeps one copy of each inline
# function, and could give an AVX2 one to the whole program. Its single-precision types have one layout either way.
# The conditional definitions go too, since they describe builds other than the packaged one.
get_target_property(jolt_definitions Jolt::Jolt INTERFACE_COMPILE_DEFINITIONS)
list(FILTER jolt_definitions EXCLUDE REGEX "\\$<|>$|^JPH_USE_")
get_target_property(jolt_includes Jolt::Jolt INTERFACE_INCLUDE_DIRECTORIES)
target_include_directories(meshsmith_physics SYSTEM PRIVATE ${jolt_includes})
target_compile_definitions(meshsmith_physics PRIVATE ${jolt_definitions} JPH_NO_DEBUG)

if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
    # Only a program can hold code that runs before its shared libraries start.
    # The installed package's configuration adds its own copy.
    set(is_program $<STREQUAL:$<TARGET_PROPERTY:TYPE>,EXECUTABLE>)
    target_sources(meshsmith_physics INTERFACE
        $<BUILD_INTERFACE:$<${is_program}:${CMAKE_CURRENT_SOURCE_DIR}/startup/require_avx2.cpp>>)
endif()
