find_package(PostgreSQL REQUIRED)
find_package(SQLite3 REQUIRED)

# Apart from the rest, so that a program that links the physics needs no database's library.
meshsmith_module(files SOURCES descriptor.cpp files.cpp USES core)

meshsmith_module(store
    SOURCES blob_folder.cpp child.cpp database.cpp output_file.cpp output_folder.cpp
            postgres.cpp sqlite.cpp
    USES files
    LIBRARIES PostgreSQL::PostgreSQL SQLite3::SQLite3)
