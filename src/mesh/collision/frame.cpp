#include "mesh/collision/frame.hpp"

#include <algorithm>

#include "meshsmith/scale.hpp"

namespace meshsmith::collision {

std::vector<Vec3> Frame::from_unit_box(std::span<const Vec3> points) const {
    std::vector<Vec3> moved;
    moved.reserve(points.size());
    for (const Vec3& point : points)
        moved.push_back(glm::clamp(Vec3((DVec3(point) - center) * stretch), bounds.low, bounds.high));
    return moved;
}

Frame frame_for(const Box& unit_bounds, const DVec3& scale) {
    constexpr double fewest_steps_thick = 12;
    // Past a prim's most uneven scale, the thin side would fall between two steps of the lattice.
    const DVec3 size = glm::max(scale, largest(scale) * min_prim_scale / max_prim_scale);
    const DVec3 extent = DVec3(unit_bounds.extent()) * size;
    const double radius = std::max(glm::length(extent) / 2, sheet_thickness / 2);
    const bool is_sheet = -largest(-extent) < sheet_thickness / 2;
    const double thickness =
        std::max(is_sheet ? sheet_thickness : std::max(std::min(radius / 30, sheet_thickness), 1e-4 * largest(size)),
                 fewest_steps_thick * lattice_step * radius);

    const DVec3 room_low = glm::min(DVec3(unit_bounds.low), -0.5);
    const DVec3 room_high = glm::max(DVec3(unit_bounds.high), 0.5);
    const DVec3 half = glm::min(glm::max(extent, thickness) / size, room_high - room_low) / 2.0;
    const double metre = 1 / glm::length(half * size);
    // The bounds fall on the lattice, so that a flat base comes back exactly where it was.
    const Vec3 reach = glm::max(on_lattice(half * size * metre), 4 * lattice_step);
    return {.center = glm::min(glm::max(DVec3(unit_bounds.center()), room_low + half), room_high - half),
            .stretch = DVec3(reach) / half,
            .metre = static_cast<float>(metre),
            .bounds = {.low = -reach, .high = reach},
            .thickness = static_cast<float>(thickness * metre),
            .flat_below = static_cast<float>(thickness * metre)};
}

}  // namespace meshsmith::collision
