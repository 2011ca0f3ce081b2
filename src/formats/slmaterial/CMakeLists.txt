meshsmith_module(slmaterial
    SOURCES asset.cpp legacy.cpp
    USES gltf llsd)
