#include "mesh/parts/pivots.hpp"

#include <glm/matrix.hpp>

namespace meshsmith::parts {
namespace {

bool is_near(const Outline& outline, const DVec3& point) {
    const DVec3 local = glm::transpose(outline.axes) * point;
    return largest(glm::max(outline.bounds.low - local, local - outline.bounds.high)) <= 0.15 * largest(outline.size());
}

bool about_equal(double a, double b, double share) {
    return std::abs(a - b) <= share * std::max(a, b);
}

/// The level direction in which a surface spreads most. One within a few degrees of an axis is that axis.
DVec3 widest_direction(const glm::dmat3& covariance) {
    const double difference = covariance[0][0] - covariance[1][1];
    const DVec2 doubled = unit_or(DVec2(difference, 2 * covariance[0][1]), DVec2(1, 0));
    if (std::abs(doubled.y) < 0.2) return difference >= 0 ? DVec3(1, 0, 0) : DVec3(0, 1, 0);
    return {glm::normalize(doubled + DVec2(1, 0)), 0};
}

/// The hinge is on the side away from the handle, or else on the side away from the middle of its surroundings.
DVec3 door_hinge(const Outline& outline, const Surroundings& around) {
    if (const double along = around.front ? glm::dot(*around.front, outline.axes[0]) : 0; std::abs(along) > 0.7)
        return outline.center() + outline.axes[0] * std::copysign(outline.size().x / 2, along);
    const double handle = outline.place_of(outline.mean_vertex).x;
    const double inward = std::abs(handle) > 0.05 ? handle : outline.place_of(around.middle).x;
    return outline.center() + outline.axes[0] * (outline.size().x / (inward < -1e-3 ? 2 : -2));
}

/// A lid that lies flat is hinged low on the long side that is farther from the model's front, and a flap at its top.
DVec3 lid_hinge(const Outline& outline) {
    const DVec3 size = outline.size();
    if (size.y < size.z / 2) return outline.center() + DVec3(0, 0, size.z / 2);
    const DVec3 back = about_equal(size.x, size.y, 0.05) ? DVec3(-1, 0, 0)
                       : outline.axes[1].x > 0           ? -outline.axes[1]
                                                         : outline.axes[1];
    return outline.center() + back * (size.y / 2) - DVec3(0, 0, size.z / 2);
}

/// Whether a point is on the line through `center` about which the thing could spin.
bool is_on_axle(const Outline& outline, const DVec3& center, const DVec3& point) {
    const DVec3 off = glm::abs(glm::transpose(outline.axes) * (point - center)) / largest(outline.size());
    const double middle = off.x + off.y + off.z - largest(off) + largest(-off);
    return middle < 0.08 && is_near(outline, point);
}

}  // namespace

DVec3 Outline::place_of(const DVec3& point) const {
    return (glm::transpose(axes) * point - bounds.center()) / glm::max(size() / 2.0, 1e-12);
}

Outline outline_of(const Model& model, std::span<const Index> groups) {
    SurfaceRefs surfaces;
    for (const Index group : groups) surfaces.append_range(refs_to(model.groups[group].levels.front()));
    Outline outline;
    double area = 1e-300;
    glm::dmat3 moments(0);
    for (const Surface* surface : surfaces) {
        for (const Triangle& triangle : surface->triangles) {
            const Corners corners = at_corners(surface->positions, triangle);
            const double weight = glm::length(DVec3(area_vector(corners)));
            const DVec3 sum = DVec3(corners[0]) + DVec3(corners[1]) + DVec3(corners[2]);
            area += weight;
            outline.center_of_area += sum * (weight / 3);
            // This is the exact second moment of a triangle, so the way that a face was cut up does not matter.
            moments += glm::outerProduct(sum, sum) * (weight / 12);
            for (const DVec3 corner : corners) moments += glm::outerProduct(corner, corner) * (weight / 12);
        }
    }
    outline.center_of_area /= area;
    const DVec3 along =
        widest_direction(moments / area - glm::outerProduct(outline.center_of_area, outline.center_of_area));
    outline.axes = {along, glm::cross(DVec3(0, 0, 1), along), DVec3(0, 0, 1)};

    const glm::dmat3 to_local = glm::transpose(outline.axes);
    double vertices = 1e-300;
    for (const Surface* surface : surfaces) {
        vertices += static_cast<double>(surface->positions.size());
        for (const DVec3 position : surface->positions) {
            outline.bounds.add(to_local * position);
            outline.mean_vertex += position;
        }
    }
    outline.mean_vertex /= vertices;
    DVec2 shown(0);
    for (const Surface* surface : surfaces) {
        for (const Triangle& triangle : surface->triangles) {
            const double facing =
                glm::dot(DVec3(area_vector(at_corners(surface->positions, triangle))), outline.axes[1]);
            shown[facing > 0 ? 0 : 1] += std::abs(facing);
        }
        for (const DVec3 position : surface->positions) {
            const DVec3 offset = to_local * position - outline.bounds.center();
            outline.reach_across = std::max(outline.reach_across, glm::length(DVec2(offset.x, offset.z)));
        }
    }
    outline.broadside = largest(shown);
    return outline;
}

bool is_leaf(const Outline& outline) {
    const DVec3 size = outline.size();
    return std::min(size.y, size.z) <= 0.5 * std::min(size.x, std::max(size.y, size.z));
}

bool could_be_round(const Outline& outline) {
    const DVec3 size = outline.size();
    return about_equal(size.x, size.z, 0.15) || about_equal(size.y, size.z, 0.15);
}

bool is_on_a_side(const Outline& outline, const DVec3& point) {
    return is_near(outline, point) && std::abs(outline.place_of(point).x) > 0.85;
}

bool is_hung_like_a_door(const Outline& outline, const DVec3& origin, double metres_per_unit) {
    const DVec3 metres = outline.size() * metres_per_unit;
    const bool is_door_sized =
        metres.z > 1.7 && metres.z < 2.7 && metres.x > 0.55 && metres.x < 1.35 && metres.y < 0.25;
    // A frame, or the leaf of a plant, does not fill its rectangle.
    const bool is_solid = outline.broadside > 0.9 * outline.size().x * outline.size().z;
    return is_door_sized && is_solid && is_on_a_side(outline, origin);
}

bool is_mounted_like_a_wheel(const Outline& outline, const DVec3& origin) {
    const DVec3 size = outline.size();
    const DVec3 place = glm::abs(outline.place_of(origin));
    return about_equal(size.x, size.z, 0.06) && size.y < 0.8 * size.x && outline.reach_across < 0.56 * size.x &&
           std::max(place.x, place.z) < 0.06 && is_near(outline, origin);
}

DVec3 pivot_of(Movement movement, const Outline& outline, const DVec3& origin, const Surroundings& around) {
    const DVec3 place = glm::abs(outline.place_of(origin));
    const bool is_placed = is_near(outline, origin) && !around.shares_origin;
    switch (movement) {
        case Movement::door:
            if (outline.size().z < outline.size().y / 2) return pivot_of(Movement::lid, outline, origin, around);
            return is_placed || is_on_a_side(outline, origin) ? origin : door_hinge(outline, around);
        case Movement::lid: return is_placed ? origin : lid_hinge(outline);
        case Movement::wheel:
            // An origin under a wheel is in line with its centre too.
            return is_on_axle(outline, outline.center(), origin) && (place.z < 0.5 || !could_be_round(outline))
                       ? origin
                       : outline.center();
        case Movement::rotor: return is_placed ? origin : outline.center_of_area;
        case Movement::drawer:
        case Movement::none: break;
    }
    return is_placed ? origin : outline.center();
}

}  // namespace meshsmith::parts
