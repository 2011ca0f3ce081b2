#pragma once

#include <glm/ext/quaternion_double.hpp>

#include "server/grid/tables/assets.hpp"

namespace meshsmith::grid {

/// The GLB that a client draws for a model, and the box that the scale rule takes for it.
struct DrawnModel {
    std::optional<std::string> id;  ///< The asset's own, or a re-posed or turned rendition's once that is made.
    ModelSize size;
    bool is_rigged = false;
};

/// A rigged model's size is that of its present conversion, since another release may draw it differently.
[[nodiscard]] DrawnModel drawn_model(std::string_view asset_id, const UploadInfo& info, const Manifest& manifest);
/// The same, reading the manifest only if it is needed.
[[nodiscard]] DrawnModel drawn_model(Store& store, std::string_view asset_id, const UploadInfo& info);

/// What a client needs to draw an item. A texture or a material has no prims.
struct Appearance {
    glm::dquat rotation{1, 0, 0, 0};  ///< Of the whole, as it was uploaded.
    Json::array_t prims;              ///< As clients are given them, with their faces as they were stored.
    std::size_t rigged_prims = 0;
    std::optional<rig::RigReport> rig;
    JointOverrides overrides;
};

[[nodiscard]] Appearance appearance_of(Store& store, const Asset& asset);

/// `{rigged, rig, jointOverrides, prims}`, which both an item and an attachment include.
[[nodiscard]] Json json_of(const Appearance& appearance);

}  // namespace meshsmith::grid
