#pragma once

#include "mesh/convert/converted.hpp"
#include "mesh/convert/progress.hpp"
#include "mesh/materials/plan.hpp"

namespace meshsmith {

/// A model's materials and textures as a viewer's assets.
struct ViewerMaterials {
    std::vector<Rendition> renditions;  ///< Equal ones appear once.
    std::vector<FaceLook> looks;        ///< By the model's material.
    std::vector<ManifestMaterial> materials;
    std::vector<ManifestTexture> textures;
    Findings warnings;
};

/// `share` is how much of the whole conversion's progress this is.
[[nodiscard]] Result<ViewerMaterials> make_viewer_materials(const Model& model, const materials::Plan& plan,
                                                            ProgressMeter& progress, double share);

}  // namespace meshsmith
