meshsmith_module(gate
    SOURCES gate.cpp glb_checks.cpp glb_losses.cpp image_checks.cpp options.cpp policy.cpp
    USES collision gltf image slmaterial slmesh surface)
