find_package(assimp CONFIG REQUIRED GLOBAL)

meshsmith_module(materials
    SOURCES description.cpp maps.cpp materials.cpp mtl.cpp pictures.cpp properties.cpp texture_shelf.cpp
            wrapping.cpp
    USES sources surface
    LIBRARIES assimp::assimp pugixml::pugixml)
