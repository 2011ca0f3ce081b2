find_package(draco CONFIG REQUIRED)

meshsmith_module(repair
    SOURCES asset.cpp attributes.cpp buffers.cpp draco.cpp extensions.cpp images.cpp influences.cpp instances.cpp
            jpeg_writer.cpp meshopt.cpp opening.cpp packing.cpp properties.cpp references.cpp repair.cpp scenes.cpp
            textures.cpp vrm.cpp
    USES gltf sources surface
    LIBRARIES draco::draco libjpeg-turbo::turbojpeg meshoptimizer::meshoptimizer)
