meshsmith_module(gate
    SOURCES gate.cpp glb_checks.cpp glb_losses.cpp image_checks.cpp options.cpp policy.cpp rig_checks.cpp
    USES collision gltf image retarget rig slmaterial slmesh surface)
