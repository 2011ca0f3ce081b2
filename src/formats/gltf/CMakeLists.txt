meshsmith_module(gltf
    SOURCES accessor.cpp buffers.cpp container.cpp document.cpp draft.cpp extensions.cpp fields.cpp material_writer.cpp
            materials.cpp model_builder.cpp names.cpp primitive.cpp read_model.cpp rescale.cpp scene.cpp vertex_colours.cpp
            writer.cpp
    USES model)
