#pragma once

#include <optional>

#include <glm/ext/quaternion_double.hpp>
#include <glm/ext/vector_double3.hpp>

namespace meshsmith {

/// The box of an asset that an object's scale stretches, in metres and region axes.
/// The default is the unit box of a mesh that a viewer uploaded.
struct ReferenceBox {
    glm::dvec3 center{0};
    glm::dvec3 extent{1};
};

/// Where an object stands in a region. `position` is the centre of its box.
struct Pose {
    glm::dvec3 position{0};
    glm::dquat rotation{1, 0, 0, 0};
    glm::dvec3 scale{1};
};

inline constexpr double min_reference_extent = 0.001;  ///< Keeps a flat model from dividing by zero.
inline constexpr double min_prim_scale = 0.01;
inline constexpr double max_prim_scale = 64;
inline constexpr double max_model_size = 1024;

/// These map between the two sets of axes. glTF has Y up and faces +Z; a region has Z up and faces +X.
template <typename Vector>
[[nodiscard]] constexpr Vector region_from_gltf(const Vector& v) {
    return {v.z, v.x, v.y};
}

template <typename Vector>
[[nodiscard]] constexpr Vector gltf_from_region(const Vector& v) {
    return {v.y, v.z, v.x};
}

/// The size in the world of a model that becomes a linkset: as authored, or with its longest side `size` metres.
/// A model that is longer than `max_model_size` is taken to be in the wrong unit, and is scaled down to one prim.
[[nodiscard]] glm::dvec3 model_scale(const ReferenceBox& box, std::optional<double> size = std::nullopt);

/// The scale of a lone prim that shows an asset at its authored size, or with its longest side `size` metres,
/// as far as a prim's limits allow. One that is too long for a prim is scaled down evenly.
[[nodiscard]] glm::dvec3 wrapper_scale(const ReferenceBox& box, std::optional<double> size = std::nullopt);

/// The scale rule: where a point of an asset's glTF, in glTF axes, stands in the region.
[[nodiscard]] glm::dvec3 point_in_region(const glm::dvec3& gltf_point, const ReferenceBox& box, const Pose& pose);

}  // namespace meshsmith
