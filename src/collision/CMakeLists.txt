meshsmith_module(collision
    SOURCES bounding_hull.cpp convex_hull.cpp
    USES model
    LIBRARIES Qhull::qhull_r)
