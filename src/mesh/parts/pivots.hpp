#pragma once

#include "mesh/model/model.hpp"
#include "mesh/parts/words.hpp"

/// What an object's shape says about how it can move. Everything here is in the model's space.
namespace meshsmith::parts {

/// The shape of some groups' high level, measured along its own level axes.
struct Outline {
    glm::dmat3 axes{1};    ///< The columns run along its width, through its depth, and up. It is wider than it is deep.
    DBox bounds;           ///< Its bounds along `axes`.
    double broadside = 0;  ///< The area that its triangles show along its depth, from the side that shows more.
    DVec3 center_of_area{0};
    DVec3 mean_vertex{0};     ///< This leans towards fine detail, such as a handle.
    double reach_across = 0;  ///< The farthest that a vertex is from the line through its centre and along its depth.

    [[nodiscard]] DVec3 center() const { return axes * bounds.center(); }
    [[nodiscard]] DVec3 size() const { return bounds.extent(); }

    /// Where a point is in `bounds`: from -1 to 1 on each axis, if it is inside.
    [[nodiscard]] DVec3 place_of(const DVec3& point) const;
};

[[nodiscard]] Outline outline_of(const Model& model, std::span<const Index> groups);

/// Whether it is thin enough to be the leaf of a door.
[[nodiscard]] bool is_leaf(const Outline& outline);

/// Whether it is as wide as it is tall or deep, as a wheel is.
[[nodiscard]] bool could_be_round(const Outline& outline);

/// Whether it is an upright slab of a door's size, with its origin on one side.
[[nodiscard]] bool is_hung_like_a_door(const Outline& outline, const DVec3& origin, double metres_per_unit);

/// Whether it is an upright disc, with its origin on its axle.
[[nodiscard]] bool is_mounted_like_a_wheel(const Outline& outline, const DVec3& origin);

/// Whether a point is on one of its upright edges.
[[nodiscard]] bool is_on_a_side(const Outline& outline, const DVec3& point);

/// What the rest of a model says about where a thing's pivot is.
struct Surroundings {
    bool shares_origin = false;  ///< A fixed object has the same origin, so the creator has not placed it.
    std::optional<DVec3> front;  ///< The direction in which a vehicle drives, towards which its doors are hinged.
    DVec3 middle{0};  ///< A door with no handle is hinged away from this: the other leaf, or the model's centre.
};

/// The point that a thing moves about. That is its `origin`, unless the creator has clearly not placed it, as when
/// transforms have been applied.
[[nodiscard]] DVec3 pivot_of(Movement movement, const Outline& outline, const DVec3& origin,
                             const Surroundings& around);

}  // namespace meshsmith::parts
