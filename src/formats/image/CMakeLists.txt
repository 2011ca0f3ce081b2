meshsmith_module(image
    SOURCES header.cpp
    USES model)
