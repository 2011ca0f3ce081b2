meshsmith_module(slprim
    SOURCES extra_params.cpp mesh_shape.cpp texture_entry.cpp
    USES llsd model)
