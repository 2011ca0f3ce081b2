meshsmith_module(archive_reader
    SOURCES assets.cpp contents.cpp drawing.cpp layout.cpp looks.cpp losses.cpp proxies.cpp read_archive.cpp
            scene_glb.cpp
    USES convert opensim)
