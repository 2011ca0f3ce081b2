meshsmith_module(image
    SOURCES codecs.cpp header.cpp j2c_codestream.cpp j2c_decode.cpp j2c_encode.cpp jpeg.cpp png.cpp
    USES model
    LIBRARIES libdeflate::libdeflate_shared libjpeg-turbo::jpeg openjp2 PNG::PNG)
