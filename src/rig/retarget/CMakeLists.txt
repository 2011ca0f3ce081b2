meshsmith_module(retarget
    SOURCES account.cpp bones.cpp folding.cpp map.cpp names.cpp reposing.cpp retarget.cpp source.cpp standing.cpp
        structure.cpp weights.cpp
    USES rig)
