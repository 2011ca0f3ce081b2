meshsmith_module(collision
    SOURCES authored.cpp best_cut.cpp check.cpp clearance.cpp coarsen.cpp convex_hull.cpp cutting.cpp decompose.cpp
            derive.cpp file.cpp floor_plan.cpp frame.cpp free_space.cpp job.cpp merging.cpp piece.cpp polytope.cpp
            sketch.cpp solid_hull.cpp source.cpp triangles.cpp trimming.cpp walkways.cpp weight.cpp
    USES gltf
    LIBRARIES meshoptimizer::meshoptimizer)
# Without inlining, its tight loops are too slow for the sanitizers to run every test that converts a model.
target_compile_options(meshsmith_collision PRIVATE -O2)
