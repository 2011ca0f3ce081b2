meshsmith_module(worker
    SOURCES child.cpp job.cpp worker.cpp
    USES net protocol store)
