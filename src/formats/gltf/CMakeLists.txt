meshsmith_module(gltf
    SOURCES accessor.cpp buffers.cpp container.cpp document.cpp extensions.cpp fields.cpp materials.cpp names.cpp
            primitive.cpp read_model.cpp scene.cpp writer.cpp
    USES model)
