#pragma once

#include "convert/progress.hpp"
#include "core/json.hpp"
#include "meshsmith/convert.hpp"
#include "surface/plan.hpp"

namespace meshsmith {

/// A model's materials and textures as a viewer's assets.
struct ViewerMaterials {
    std::vector<Rendition> renditions;  ///< Equal ones appear once.
    std::vector<FaceLook> looks;        ///< By the model's material.
    Json materials = Json::array();     ///< For the manifest.
    Json textures = Json::array();
    Findings warnings;
};

/// `share` is how much of the whole conversion's progress this is.
[[nodiscard]] Result<ViewerMaterials> make_viewer_materials(const Model& model, const surface::Plan& plan,
                                                            ProgressMeter& progress, double share);

[[nodiscard]] Json json_of(const LegacyLook& look);

}  // namespace meshsmith
