meshsmith_module(worker
    SOURCES job.cpp worker.cpp
    USES net protocol store)
