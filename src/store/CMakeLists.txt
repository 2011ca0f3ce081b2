meshsmith_module(store
    SOURCES files.cpp output_folder.cpp
    USES core)
