#pragma once

#include "mesh/rig/report.hpp"
#include "mesh/rig/retarget/placement.hpp"
#include "mesh/rig/retarget/reposing.hpp"
#include "mesh/rig/retarget/weights.hpp"

namespace meshsmith::rig {

/// All that retargeting did to a model.
struct RetargetChanges {
    const SourceRig& rig;
    const BoneMap& map;
    const TPose& pose;
    BodyPlacement placement;
    TrimReport trimmed;
    std::size_t loose_vertices = 0;
    std::vector<std::string> dropped_proxies;
};

/// Warns of each change and loss, and returns them in full for the manifest.
[[nodiscard]] RetargetReport report_of(const RetargetChanges& changes, Findings& warnings);

}  // namespace meshsmith::rig
