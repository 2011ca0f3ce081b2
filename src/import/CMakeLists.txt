meshsmith_module(import
    SOURCES format.cpp launch.cpp request.cpp
    USES protocol store
    LIBRARIES ZLIB::ZLIB)
