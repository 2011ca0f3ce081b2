#pragma once

#include "server/grid/assets.hpp"
#include "server/grid/facts.hpp"

namespace meshsmith::grid {

/// What a client needs to draw an item. A texture or a material has no prims.
struct Figure {
    glm::dquat rotation{1, 0, 0, 0};  ///< Of the whole, as it was uploaded.
    Json::array_t prims;
    std::size_t rigged_prims = 0;
    Json rig;  ///< `{mode, outcome}`, of a GLB that came with a skin.
    JointOverrides overrides;
};

[[nodiscard]] Figure figure_of(Vault& vault, const Asset& asset);

/// Sets `rigged`, `rig`, `jointOverrides` and `prims`.
void add_figure(Json& json, const Figure& figure);

/// The manifest of its present conversion. Its root does not exist until there is one.
[[nodiscard]] JsonDocument manifest_of(Vault& vault, std::string_view asset_id);

}  // namespace meshsmith::grid
