meshsmith_module(collision
    SOURCES bounding_hull.cpp convex_hull.cpp source.cpp
    USES model
    LIBRARIES Qhull::qhull_r)
