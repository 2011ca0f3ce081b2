meshsmith_module(prim
    SOURCES cache.cpp cells.cpp collision.cpp description.cpp grid.cpp hulls.cpp mesh.cpp parameters.cpp path.cpp
            profile.cpp sculpt.cpp sweep.cpp triangulate.cpp
    USES collision gate)
