meshsmith_module(surface
    SOURCES bake.cpp plan.cpp resample.cpp specular.cpp textures.cpp
    USES image slmaterial)
