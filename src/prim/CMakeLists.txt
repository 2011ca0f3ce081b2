meshsmith_module(prim
    SOURCES description.cpp grid.cpp mesh.cpp parameters.cpp path.cpp profile.cpp sculpt.cpp sweep.cpp triangulate.cpp
    USES collision gate)
