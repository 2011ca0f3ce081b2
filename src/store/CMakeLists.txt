find_package(PostgreSQL REQUIRED)
find_package(SQLite3 REQUIRED)

meshsmith_module(store
    SOURCES blob_folder.cpp child.cpp database.cpp descriptor.cpp files.cpp output_file.cpp output_folder.cpp
            postgres.cpp sqlite.cpp
    USES core
    LIBRARIES PostgreSQL::PostgreSQL SQLite3::SQLite3)
