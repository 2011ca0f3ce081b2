find_library(WEBP_DECODER_LIBRARY webpdecoder REQUIRED)

meshsmith_module(sources
    SOURCES bmp.cpp images.cpp path_names.cpp rasters.cpp side_files.cpp tga.cpp
    USES import
    LIBRARIES ${WEBP_DECODER_LIBRARY})
