meshsmith_module(region
    SOURCES access.cpp attachment_routes.cpp cache.cpp data_folder.cpp drop.cpp fee.cpp fetch.cpp grid_link.cpp
            linkset.cpp object_routes.cpp openapi.cpp page_route.cpp preview_routes.cpp public_routes.cpp ranges.cpp
            rate.cpp region.cpp rez.cpp seal.cpp session_routes.cpp upload_query.cpp viewer_messages.cpp
            viewer_routes.cpp viewer_uploads.cpp
    USES preview scene
    LIBRARIES libdeflate::libdeflate_shared OpenSSL::Crypto)
