meshsmith_module(protocol
    SOURCES bundle.cpp fields.cpp object.cpp ticket.cpp wearing.cpp
    USES convert net rig
    LIBRARIES OpenSSL::Crypto)
