meshsmith_module(import
    SOURCES format.cpp launch.cpp request.cpp
    USES protocol store
    LIBRARIES ZLIB::ZLIB)
set_source_files_properties(launch.cpp PROPERTIES COMPILE_DEFINITIONS
    "MESHSMITH_IMPORTER=\"${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/meshsmith-importer\"")
