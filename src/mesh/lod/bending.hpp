#pragma once

#include "mesh/model/model.hpp"
#include "mesh/model/triangle_tree.hpp"

/// How far apart two points of skinned surfaces come when a joint bends. Lengths are in model radii.
namespace meshsmith::lod {

struct Pivot {
    Index parent = no_index;
    Vec3 position{0};
};

/// One pivot for each joint, so none for a model without a skin.
using Pivots = std::vector<Pivot>;

[[nodiscard]] Pivots pivots_of(const Model& model);

/// A point of a skinned triangle. Only corners are skinned, so it goes where their blend does.
struct SkinPoint {
    Corners corners{};
    std::array<const Influences*, 3> influences{};
    Vec3 weights{1, 0, 0};

    [[nodiscard]] Vec3 position() const { return blend(corners, weights); }
};

/// A place on one of a shape's triangles.
struct Anchor {
    Index triangle = no_index;
    Vec3 weights{1, 0, 0};
};

[[nodiscard]] inline SkinPoint lone_point(const Vec3& position, const Influences& influences) {
    return {.corners = {position, position, position}, .influences = {&influences, &influences, &influences}};
}

/// The point at `weights` on a triangle of a shape, which is anything with positions, influences and triangles.
template <typename Shape>
[[nodiscard]] SkinPoint point_at(const Shape& shape, const Triangle& vertices, const Vec3& weights = {1, 0, 0}) {
    const auto& [a, b, c] = vertices;
    return {.corners = at_corners(shape.positions, vertices),
            .influences = {&shape.influences[a], &shape.influences[b], &shape.influences[c]},
            .weights = weights};
}

template <typename Shape>
[[nodiscard]] SkinPoint point_at(const Shape& shape, const Anchor& anchor) {
    return point_at(shape, shape.triangles[anchor.triangle], anchor.weights);
}

/// The barycentric weights of the triangle's nearest point.
[[nodiscard]] Vec3 nearest_weights(const Corners& corners, const Vec3& point);

/// The most that bending any one joint by 75 degrees, about any axis, moves one point from the other.
[[nodiscard]] float bending_between(const Pivots& pivots, const SkinPoint& one, const SkinPoint& other);

/// The distance from `point` to the nearest point of `triangle`, and their bending, added in quadrature.
[[nodiscard]] float posed_distance(const Pivots& pivots, const SkinPoint& point, SkinPoint triangle);

/// The least posed distance to any triangle of the shape that `tree` was made from, or `reach` if that is less. The
/// search ends at the first triangle within `enough`.
[[nodiscard]] float posed_distance(const Pivots& pivots, const SkinPoint& point, const Surface& shape,
                                   const TriangleTree& tree, float reach, float enough, TriangleTree::Hint& hint);

/// Interpolates two vertices' influences by `along`, and keeps the four heaviest of the joints that `allowed` accepts.
template <typename Allowed>
[[nodiscard]] Influences mixed(const Influences& from, const Influences& to, float along, const Allowed& allowed) {
    std::array<Influence, 2 * std::tuple_size_v<decltype(from.slots)>> all;
    std::size_t count = 0;
    for (const auto& [end, share] : {std::pair(&from, 1 - along), std::pair(&to, along)})
        for (const auto& [joint, weight] : *end)
            if (share > 0 && allowed(joint)) all[count++] = {.joint = joint, .weight = weight * share};
    return heaviest(std::span(all).first(count), viewer_influences).kept;
}

}  // namespace meshsmith::lod
