meshsmith_module(protocol
    SOURCES bundle.cpp object.cpp ticket.cpp
    USES convert
    LIBRARIES OpenSSL::Crypto)
