#pragma once

#include "mesh/rig/report.hpp"
#include "meshsmith/bytes.hpp"
#include "meshsmith/finding.hpp"
#include "meshsmith/policy.hpp"

/// Rigs a garment from the body that it was modelled on.
namespace meshsmith::fitting {

struct FittedGarment {
    Bytes glb;  ///< The garment's own GLB with a skin added, which passes the gate's default check.
    rig::FitReport report;
    Findings warnings;
};

/// Both files are GLBs that the gate can read. The garment has no skin, and the body is rigged to Bento's joints.
[[nodiscard]] Result<FittedGarment> fit_garment(ByteView garment, ByteView body, const Policy& policy);

}  // namespace meshsmith::fitting
