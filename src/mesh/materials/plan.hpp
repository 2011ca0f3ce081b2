#pragma once

#include "mesh/materials/recipe.hpp"
#include "mesh/model/model.hpp"
#include "meshsmith/face.hpp"
#include "meshsmith/finding.hpp"
#include "meshsmith/options.hpp"

/// Materials as a viewer can draw them. docs/creators/materials.md lists what is baked and what is lost.
namespace meshsmith::materials {

struct MaterialPlan {
    Material material;    ///< Only what a viewer reads. Its maps' images index `Plan::recipes`.
    LegacyLook fallback;  ///< But for its texture, which is that of the recipe below.
    Index fallback_recipe = no_index;
};

struct Plan {
    std::vector<Recipe> recipes;          ///< All different.
    std::vector<MaterialPlan> materials;  ///< One for each of the model's.
};

/// Decodes no image, so it is light enough for the gate, and warns of all that will look different.
[[nodiscard]] Plan plan_materials(const Model& model, const Options& options, Findings& warnings);

}  // namespace meshsmith::materials
