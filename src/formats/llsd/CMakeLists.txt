meshsmith_module(llsd
    SOURCES binary.cpp value.cpp zlib.cpp
    USES core
    LIBRARIES libdeflate::libdeflate_shared)
