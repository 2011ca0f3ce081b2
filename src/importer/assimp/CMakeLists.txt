meshsmith_module(assimp
    SOURCES dae_source.cpp fbx_models.cpp fbx_records.cpp fbx_source.cpp holes.cpp levels.cpp load.cpp mtl.cpp obj_source.cpp
            primitive.cpp read_model.cpp skins.cpp source.cpp stl_source.cpp tree.cpp write_tree.cpp
    USES materials
    LIBRARIES assimp::assimp pugixml::pugixml)
