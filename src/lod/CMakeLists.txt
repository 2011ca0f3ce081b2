meshsmith_module(lod
    SOURCES bending.cpp collapse.cpp distance.cpp generate.cpp layers.cpp mesh.cpp pieces.cpp samples.cpp
            shading.cpp snap.cpp sweep.cpp trial.cpp visibility.cpp weld.cpp
    USES model)
target_compile_options(meshsmith_lod PRIVATE $<$<CONFIG:Release>:-O3>)
