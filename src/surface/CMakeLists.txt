meshsmith_module(surface
    SOURCES bake.cpp coverage.cpp losses.cpp plan.cpp resample.cpp specular.cpp textures.cpp
    USES image slmaterial)
