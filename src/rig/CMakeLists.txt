meshsmith_module(rig
    SOURCES joint_sets.cpp viewer_skin.cpp viewer_skin_reader.cpp
            bind.cpp comparison.cpp fit.cpp proportions.cpp skeleton.cpp skeleton_table.cpp
    USES model slmesh)
