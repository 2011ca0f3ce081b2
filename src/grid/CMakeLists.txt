meshsmith_module(grid
    SOURCES admission.cpp assets.cpp credentials.cpp deposit.cpp grid.cpp queue.cpp reads.cpp reclaim.cpp
            region_routes.cpp renditions.cpp schema.cpp tasks.cpp vault.cpp worker_routes.cpp
    USES net protocol store)
