meshsmith_module(region
    SOURCES access.cpp cache.cpp data_folder.cpp fee.cpp fetch.cpp grid_link.cpp linkset.cpp object_routes.cpp
            openapi.cpp public_routes.cpp ranges.cpp rate.cpp region.cpp rez.cpp seal.cpp session_routes.cpp
            viewer_messages.cpp viewer_routes.cpp viewer_uploads.cpp
    USES scene
    LIBRARIES OpenSSL::Crypto)
