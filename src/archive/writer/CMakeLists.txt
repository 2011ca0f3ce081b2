meshsmith_module(archive_writer
    SOURCES write_archive.cpp
    USES convert opensim)
