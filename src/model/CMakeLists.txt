meshsmith_module(model
    SOURCES material.cpp posing.cpp scale.cpp skin.cpp surface.cpp triangle_tree.cpp
    USES core)
target_link_libraries(meshsmith_model PUBLIC glm::glm-header-only)
