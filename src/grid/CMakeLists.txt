meshsmith_module(grid
    SOURCES admission.cpp assets.cpp credentials.cpp custody.cpp deposit.cpp dossier.cpp grid.cpp kinds.cpp map.cpp
            notices.cpp queue.cpp reads.cpp reclaim.cpp region_routes.cpp renditions.cpp scene_routes.cpp schema.cpp
            tasks.cpp vault.cpp worker_routes.cpp
    USES net protocol store)
