meshsmith_module(convert
    SOURCES assemble.cpp assemble_faces.cpp collision.cpp convert.cpp from_prim.cpp from_viewer.cpp inspect.cpp
            levels.cpp manifest.cpp materials.cpp parts.cpp to_viewer.cpp
    USES collision gate lod prim)
add_library(meshsmith::meshsmith ALIAS meshsmith_convert)
