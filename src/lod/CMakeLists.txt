meshsmith_module(lod
    SOURCES collapse.cpp distance.cpp generate.cpp mesh.cpp pieces.cpp samples.cpp shading.cpp snap.cpp sweep.cpp
            trial.cpp visibility.cpp weld.cpp
    USES model)
target_compile_options(meshsmith_lod PRIVATE $<$<CONFIG:Release>:-O3>)
