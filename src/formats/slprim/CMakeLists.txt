meshsmith_module(slprim
    SOURCES extra_params.cpp mesh_shape.cpp packed_reader.cpp texture_entry.cpp
    USES llsd model)
