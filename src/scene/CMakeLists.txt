meshsmith_module(scene
    SOURCES acquire.cpp appearance.cpp arrivals.cpp border.cpp builder.cpp change.cpp crossing.cpp grid_calls.cpp
            holding.cpp library.cpp news.cpp object.cpp objects.cpp overload.cpp scene.cpp shapes.cpp simulation.cpp
            store.cpp weights.cpp
    USES net physics protocol slprim)
