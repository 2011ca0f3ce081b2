find_package(OpenSSL REQUIRED)
find_package(pugixml CONFIG REQUIRED)

meshsmith_module(bucket
    SOURCES bucket.cpp location.cpp signature.cpp
    USES net store
    LIBRARIES OpenSSL::Crypto pugixml::pugixml)
