meshsmith_module(slmesh
    SOURCES cost.cpp quantise.cpp reader.cpp read_model.cpp writer.cpp
    USES llsd model
    LIBRARIES meshoptimizer::meshoptimizer)
