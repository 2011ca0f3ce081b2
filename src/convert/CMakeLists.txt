meshsmith_module(convert
    SOURCES convert.cpp inspect.cpp levels.cpp manifest.cpp parts.cpp to_gltf.cpp to_viewer.cpp
    USES collision gate lod)
add_library(meshsmith::meshsmith ALIAS meshsmith_convert)
