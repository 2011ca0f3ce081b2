meshsmith_module(gltf
    SOURCES accessor.cpp animations.cpp armature.cpp buffers.cpp container.cpp decoded_meshes.cpp document.cpp
            extensions.cpp fields.cpp materials.cpp model_builder.cpp names.cpp primitive.cpp read_model.cpp rigged.cpp
            scene.cpp skins.cpp vertex_colours.cpp weights.cpp
            draft.cpp material_writer.cpp rescale.cpp skin_writer.cpp writer.cpp
    USES model)
