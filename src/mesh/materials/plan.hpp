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
    LegacyLook fallback;  ///< The legacy look, except for its texture, which `fallback_recipe` makes.
    Index fallback_recipe = no_index;
};

struct Plan {
    std::vector<Recipe> recipes;          ///< No two recipes are equal.
    std::vector<MaterialPlan> materials;  ///< One plan for each of the model's materials.
};

/// Plans the materials, and warns of all that will look different. It decodes no image, so the gate can afford it.
/// Maps that go into one texture are taken to lie alike, on one UV set, as `baking::bake_model` leaves them.
[[nodiscard]] Plan plan_materials(const Model& model, const Options& options, Findings& warnings);

}  // namespace meshsmith::materials
