meshsmith_module(llsd
    SOURCES binary.cpp document.cpp notation.cpp value.cpp xml.cpp xml_writer.cpp zlib.cpp
    USES core
    LIBRARIES libdeflate::libdeflate_shared pugixml::pugixml)
