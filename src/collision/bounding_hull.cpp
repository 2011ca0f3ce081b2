#include "collision/bounding_hull.hpp"

#include <algorithm>

#include "collision/convex_hull.hpp"
#include "model/nearest.hpp"

namespace meshsmith::collision {
namespace {

// Lengths here are in model radii.
constexpr double close_enough = 0.002;
constexpr double sheet_thickness = 0.004;
constexpr double rounding = 1e-6;

using Points = std::vector<DVec3>;

DVec3 half_extent_of(const Model& model) {
    return model.box.extent / (2 * radius_of(model.box));
}

std::vector<Vec3> points_of(const Model& model) {
    const auto to_radii = static_cast<float>(1 / radius_of(model.box));
    const Vec3 half = half_extent_of(model);
    std::vector<Vec3> points;
    for (const Surface* surface : authored_surfaces(model, 0))
        for (const Vec3& position : surface->positions) points.push_back(glm::clamp(position * to_radii, -half, half));
    return points;
}

Points corners_of(const DBox& box) {
    Points corners;
    for (int corner = 0; corner < 8; ++corner)
        corners.push_back(glm::mix(box.low, box.high, glm::bvec3(corner & 1, corner & 2, corner & 4)));
    return corners;
}

/// Where the model is flat along an axis, the box is as thick as a sheet or as its prim.
DBox box_round(const std::vector<Vec3>& points, const DVec3& half_extent) {
    Box tight;
    for (const Vec3& point : points) tight.add(point);
    const DVec3 padding = glm::max(sheet_thickness - DVec3(tight.extent()), 0.0);
    return {.low = glm::max(DVec3(tight.low) - padding, -half_extent),
            .high = glm::min(DVec3(tight.high) + padding, half_extent)};
}

/// The point highest above each plane, where that is more than `close_enough`. Points that are
/// above none are removed from `points`, since a growing hull will never need them.
Points take_highest(const std::vector<Plane>& planes, std::vector<Vec3>& points) {
    const std::size_t groups = (planes.size() + lane_count - 1) / lane_count;
    std::vector<LaneVectors> normals(groups);
    std::vector<Lanes> offsets(groups);
    for (std::size_t i = 0; i < planes.size(); ++i) {
        normals[i / lane_count].set(static_cast<int>(i % lane_count), planes[i].normal);
        offsets[i / lane_count][i % lane_count] = static_cast<float>(planes[i].offset + close_enough);
    }
    std::vector<float> heights(planes.size(), 0);
    Points highest(planes.size());
    std::erase_if(points, [&](const Vec3& point) {
        bool inside = true;
        for (std::size_t group = 0; group < groups; ++group) {
            const Lanes above = dot(normals[group], point) - offsets[group];
            if (!any(above > 0)) continue;
            inside = false;
            for (std::size_t i = group * lane_count; i < planes.size() && i < (group + 1) * lane_count; ++i) {
                if (above[i % lane_count] <= heights[i]) continue;
                heights[i] = above[i % lane_count];
                highest[i] = point;
            }
        }
        return inside;
    });
    Points found;
    for (std::size_t i = 0; i < planes.size(); ++i)
        if (heights[i] > 0) found.push_back(highest[i]);
    return found;
}

/// The extreme points towards the faces and corners of a cube, turned a little to break ties.
/// They only seed the hull, so a sample of a large model will do.
Points extreme_points(const std::vector<Vec3>& all) {
    std::vector<Vec3> points;
    for (std::size_t i = 0; i < all.size(); i += all.size() / 4096 + 1) points.push_back(all[i]);
    std::vector<Plane> far_planes;
    for (const DVec3& corner : corners_of({.low = DVec3(-1), .high = DVec3(1)}))
        far_planes.push_back({.normal = corner + DVec3(0.01, 0.02, 0.03), .offset = -8});
    for (int axis = 0; axis < 6; ++axis) {
        DVec3 normal(0.001, 0.002, 0.003);
        normal[axis % 3] = axis < 3 ? 1 : -1;
        far_planes.push_back({.normal = normal, .offset = -8});
    }
    return take_highest(far_planes, points);
}

/// Grows a hull from the extreme points outwards, so that most points are tested against few
/// planes. What is still outside it when it has grown enough is left in `points`.
std::optional<ConvexHull> grow_hull(std::vector<Vec3>& points) {
    constexpr std::size_t enough_vertices = 100;
    std::optional<ConvexHull> hull = convex_hull(extreme_points(points));
    if (!hull) return convex_hull(Points(points.begin(), points.end()));
    while (hull && hull->vertices.size() < enough_vertices) {
        Points seeds = take_highest(hull->planes, points);
        if (seeds.empty()) break;
        seeds.append_range(hull->vertices);
        hull = convex_hull(seeds);
    }
    return hull;
}

/// The corners of a convex shape after a plane has cut some off. New ones lie where it meets two others.
Points cut(Points corners, const std::vector<Plane>& planes, const Plane& knife) {
    std::erase_if(corners, [&](const DVec3& corner) { return knife.height_of(corner) > rounding; });
    for (std::size_t i = 0; i < planes.size(); ++i) {
        for (std::size_t j = 0; j < i; ++j) {
            const DVec3 line = glm::cross(planes[i].normal, planes[j].normal);
            const double determinant = glm::dot(knife.normal, line);
            if (std::abs(determinant) < 1e-9) continue;
            const DVec3 corner = (line * knife.offset + glm::cross(planes[j].normal, knife.normal) * planes[i].offset +
                                  glm::cross(knife.normal, planes[i].normal) * planes[j].offset) /
                                 determinant;
            const bool inside =
                std::ranges::all_of(planes, [&](const Plane& plane) { return plane.height_of(corner) <= rounding; });
            const bool known = std::ranges::any_of(
                corners, [&](const DVec3& other) { return glm::distance(other, corner) < 100 * rounding; });
            if (inside && !known) corners.push_back(corner);
        }
    }
    return corners;
}

/// Carves the box with the hull's planes, always at the corner that stands farthest out.
/// The result encloses every point, and keeps a flat base flat.
Points carve(const DBox& box, const ConvexHull& hull, const std::vector<Vec3>& outliers) {
    std::vector<Plane> planes;
    for (int axis = 0; axis < 3; ++axis) {
        DVec3 normal(0);
        normal[axis] = 1;
        planes.push_back({.normal = normal, .offset = box.high[axis]});
        planes.push_back({.normal = -normal, .offset = -box.low[axis]});
    }
    Points corners = corners_of(box);
    for (std::vector<Plane> knives = hull.planes; !knives.empty();) {
        const auto depth = [&](const Plane& knife) {
            double deepest = 0;
            for (const DVec3& corner : corners) deepest = std::max(deepest, knife.height_of(corner));
            return deepest;
        };
        const auto deepest = std::ranges::max_element(knives, {}, depth);
        Plane knife = *deepest;
        knives.erase(deepest);
        if (depth(knife) < close_enough) break;
        for (const Vec3& point : outliers) knife.offset = std::max(knife.offset, glm::dot(knife.normal, DVec3(point)));
        Points carved = cut(corners, planes, knife);
        if (carved.size() > max_bounding_hull_vertices) break;
        corners = std::move(carved);
        planes.push_back(knife);
    }
    return corners;
}

bool is_thinner_than_a_sheet(const ConvexHull& hull, const DVec3& half_extent) {
    const double least = std::min(sheet_thickness, -largest(-half_extent)) / 2;
    return std::ranges::any_of(hull.planes, [&](const Plane& plane) {
        return std::ranges::all_of(hull.vertices,
                                   [&](const DVec3& vertex) { return plane.height_of(vertex) > -least; });
    });
}

/// Each point as two, a sheet's thickness apart across the plane that they lie in.
std::vector<Vec3> thickened(const std::vector<Vec3>& points, const DBox& box) {
    const auto farthest = [&](const auto& distance) { return *std::ranges::max_element(points, {}, distance); };
    const Vec3 origin = farthest([&](const Vec3& p) { return length_squared(p - points.front()); });
    const Vec3 along = farthest([&](const Vec3& p) { return length_squared(p - origin); }) - origin;
    const Vec3 across = farthest([&](const Vec3& p) { return length_squared(glm::cross(p - origin, along)); }) - origin;
    const DVec3 offset = unit_or(glm::cross(DVec3(along), DVec3(across)), DVec3(0, 0, 1)) * sheet_thickness;
    std::vector<Vec3> doubled;
    for (const Vec3& point : points)
        for (const DVec3& side : {offset, -offset})
            doubled.emplace_back(glm::clamp(DVec3(point) + side, box.low, box.high));
    return doubled;
}

Points in_unit_box(Points points, const Model& model) {
    for (DVec3& point : points) point = glm::clamp(point / (2.0 * half_extent_of(model)), -0.5, 0.5);
    return points;
}

}  // namespace

std::vector<DVec3> bounding_hull(const Model& model) {
    std::vector<Vec3> outliers = points_of(model);
    const DBox box = box_round(outliers, half_extent_of(model));
    std::optional<ConvexHull> hull = grow_hull(outliers);
    if (!hull || is_thinner_than_a_sheet(*hull, half_extent_of(model))) {
        outliers = thickened(points_of(model), box);
        hull = grow_hull(outliers);
    }
    if (!hull) return in_unit_box(corners_of(box), model);
    return in_unit_box(
        hull->vertices.size() <= max_bounding_hull_vertices ? hull->vertices : carve(box, *hull, outliers), model);
}

std::vector<DVec3> bounding_box(const Model& model) {
    return in_unit_box(corners_of(box_round(points_of(model), half_extent_of(model))), model);
}

double physics_weight(std::size_t hulls, std::size_t vertices) {
    return 0.04 * static_cast<double>(hulls + vertices);
}

}  // namespace meshsmith::collision
