meshsmith_module(region
    SOURCES access.cpp cache.cpp data_folder.cpp fee.cpp fetch.cpp grid_link.cpp linkset.cpp openapi.cpp
            public_routes.cpp ranges.cpp rate.cpp region.cpp seal.cpp session_routes.cpp viewer_messages.cpp
            viewer_routes.cpp viewer_uploads.cpp
    USES net protocol store
    LIBRARIES OpenSSL::Crypto)
