meshsmith_module(opensim
    SOURCES object_reader.cpp object_writer.cpp tar_reader.cpp tar_writer.cpp
    USES slprim
    LIBRARIES libdeflate::libdeflate_shared pugixml::pugixml ZLIB::ZLIB)
