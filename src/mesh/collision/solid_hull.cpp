#include "mesh/collision/solid_hull.hpp"

#include <algorithm>

#include "mesh/collision/coarsen.hpp"
#include "mesh/collision/convex_hull.hpp"

namespace meshsmith::collision {
namespace {

struct Slab {
    Vec3 normal{0};
    float low = std::numeric_limits<float>::max();
    float high = std::numeric_limits<float>::lowest();

    [[nodiscard]] float width() const { return high - low; }
};

/// The slab that holds the points along a normal. Measuring stops once it is `enough` wide.
Slab slab_across(const Vec3& normal, const std::vector<Vec3>& points, float enough) {
    Slab slab{.normal = normal};
    for (const Vec3& point : points) {
        slab.low = std::min(slab.low, glm::dot(normal, point));
        slab.high = std::max(slab.high, glm::dot(normal, point));
        if (slab.width() >= enough) break;
    }
    return slab;
}

/// The thinnest way through the shape, if it is too thin and the frame has room for more.
std::optional<Slab> too_thin_slab(const Polytope& shape, const Frame& frame, float limit) {
    constexpr float rounding = 2 * lattice_step;
    std::optional<Slab> thinnest;
    const auto consider = [&](const Vec3& normal, float handicap) {
        const float room = glm::dot(glm::abs(normal), frame.bounds.extent());
        const float to_beat = thinnest ? thinnest->width() - handicap : std::min(limit, room) - rounding;
        if (const Slab slab = slab_across(normal, shape.vertices, to_beat); slab.width() < to_beat) thinnest = slab;
    };
    // An axis wins a near tie, so that a level sheet stays level.
    for (const Vec3& axis : {Vec3(0, 0, 1), Vec3(1, 0, 0), Vec3(0, 1, 0)}) consider(axis, 0);
    const float handicap = thinnest ? rounding : 0;
    for (const Plane& plane : shape.planes) consider(plane.normal, handicap);
    return thinnest;
}

}  // namespace

bool is_flat(const Polytope& shape, const Frame& frame) {
    return too_thin_slab(shape, frame, frame.flat_below).has_value();
}

Polytope thickened(Polytope shape, const Frame& frame) {
    constexpr int most_passes = 4;
    if (!is_flat(shape, frame)) return shape;
    for (int pass = 0; pass < most_passes; ++pass) {
        const std::optional<Slab> slab = too_thin_slab(shape, frame, frame.thickness);
        if (!slab) break;
        const float reach = glm::dot(glm::abs(slab->normal), frame.bounds.high);
        const float half = std::min(frame.thickness / 2, reach);
        const float middle = std::clamp((slab->low + slab->high) / 2, half - reach, reach - half);
        std::vector<Vec3> prism;
        for (const Vec3& vertex : shape.vertices)
            for (const float side : {middle - half, middle + half})
                prism.push_back(glm::clamp(vertex + slab->normal * (side - glm::dot(slab->normal, vertex)),
                                           frame.bounds.low, frame.bounds.high));
        shape = without_flat_corners(convex_hull(prism));
    }
    return shape;
}

Hull in_unit_box(const Polytope& shape, const Frame& frame) {
    Hull hull;
    for (const Vec3& vertex : shape.vertices)
        hull.push_back(frame.to_unit_box(glm::clamp(vertex, frame.bounds.low, frame.bounds.high)));
    return hull;
}

InitialHull initial_hull(std::span<const Vec3> placed, std::size_t max_vertices) {
    const std::size_t too_many = 2 * max_vertices + 16;
    Polytope exact = convex_hull(placed, {.tolerance = lattice_step, .max_vertices = too_many});
    if (exact.vertices.size() < too_many) return {.shape = std::move(exact), .is_exact = true};
    // A hull that must lose most of its vertices need not start with them all.
    constexpr float close_enough = 0.002F;
    return {.shape = convex_hull(placed, {.tolerance = close_enough})};
}

Hull solid_hull(InitialHull initial, const Frame& frame, std::size_t max_vertices) {
    Polytope shape = thickened(without_flat_corners(std::move(initial.shape)), frame);
    return in_unit_box(with_at_most(std::move(shape), frame.bounds, max_vertices), frame);
}

Hull solid_hull(std::span<const Vec3> points, const Frame& frame, std::size_t max_vertices) {
    return solid_hull(initial_hull(frame.from_unit_box(points), max_vertices), frame, max_vertices);
}

Hull box_hull(const Frame& frame) {
    return in_unit_box({.vertices = corners_of(frame.bounds)}, frame);
}

}  // namespace meshsmith::collision
