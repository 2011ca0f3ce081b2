meshsmith_module(grid
    SOURCES admission.cpp assets.cpp attachments.cpp credentials.cpp custody.cpp deposit.cpp dossier.cpp facts.cpp
            figure.cpp grid.cpp kinds.cpp map.cpp move.cpp notices.cpp queue.cpp reads.cpp reclaim.cpp
            region_routes.cpp renditions.cpp scene_routes.cpp schema.cpp tasks.cpp vault.cpp worker_routes.cpp
    USES bucket net protocol store)
