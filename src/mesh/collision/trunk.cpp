#include "mesh/collision/trunk.hpp"

#include <algorithm>

#include "mesh/collision/convex_hull.hpp"
#include "mesh/collision/few_hulls.hpp"
#include "mesh/collision/floor_plan.hpp"
#include "mesh/collision/triangles.hpp"
#include "mesh/collision/upright_box.hpp"

namespace meshsmith::collision {
namespace {

constexpr std::size_t layer_count = 48;

/// The points of a mesh in each of a stack of level layers, with those where its edges pass between them.
using Layers = std::array<std::vector<Vec3>, layer_count>;

Layers layers_of(const TriangleMesh& mesh, const Box& bounds) {
    const float thickness = bounds.extent().z / layer_count;
    const auto layer_at = [&](const Vec3& point) {
        return std::min(static_cast<std::size_t>(std::max(point.z - bounds.low.z, 0.0F) / thickness), layer_count - 1);
    };
    Layers layers;
    for (const Vec3& position : mesh.positions) layers[layer_at(position)].push_back(position);
    // A stem has few long edges, so some of a mesh that has very many may be skipped.
    constexpr std::size_t most_in_a_layer = 20'000;
    for (const Triangle& triangle : mesh.triangles) {
        for (std::size_t k = 0; k < 3; ++k) {
            Vec3 from = mesh.positions[triangle[k]];
            Vec3 to = mesh.positions[triangle[(k + 1) % 3]];
            if (from.z > to.z) std::swap(from, to);
            for (std::size_t layer = layer_at(from) + 1; layer <= layer_at(to); ++layer) {
                const float z = bounds.low.z + thickness * static_cast<float>(layer);
                const Vec3 crossing = glm::mix(from, to, std::clamp((z - from.z) / (to.z - from.z), 0.0F, 1.0F));
                for (const std::size_t side : {layer - 1, layer})
                    if (layers[side].size() < most_in_a_layer) layers[side].push_back(crossing);
            }
        }
    }
    return layers;
}

float width_of(const std::vector<Vec3>& layer) {
    return layer.empty() ? 0 : largest(Vec2(bounds_of(layer).extent()));
}

/// The layers from `first` up to, but not including, `end`.
struct Stem {
    std::size_t first = 0;
    std::size_t end = 0;
};

/// The narrow run of layers near the ground, or nothing if there is none.
std::optional<Stem> stem_in(const Layers& layers, float crown_width, float layer_height, float metre) {
    constexpr float widest_share = 0.4F;
    constexpr float tallest_pot = 0.7F;
    const auto highest_start = static_cast<std::size_t>(
        std::clamp(tallest_pot * metre / layer_height, layer_count / 8.0F, layer_count / 3.0F));
    std::array<float, layer_count> widths{};
    std::ranges::transform(layers, widths.begin(), [](const auto& layer) { return width_of(layer); });
    if (widths[0] > 1.5F * crown_width) return std::nullopt;
    std::optional<std::size_t> waist;
    for (std::size_t layer = 0; layer <= highest_start; ++layer)
        if (widths[layer] > 0 && (!waist || widths[layer] < widths[*waist])) waist = layer;
    if (!waist || widths[*waist] > widest_share * crown_width) return std::nullopt;

    const auto is_stem = [&](std::size_t layer) { return widths[layer] > 0 && widths[layer] <= 1.7F * widths[*waist]; };
    Stem stem{*waist, *waist + 1};
    while (stem.first > 0 && is_stem(stem.first - 1)) --stem.first;
    while (stem.end < layer_count && is_stem(stem.end)) ++stem.end;
    return stem;
}

/// What is above the stem, as it is seen from above.
struct Crown {
    Vec2 center{0};
    float depth = 0;  ///< The height of its wide part, without any spire.
    float narrow_side = 0;
    float long_side = 0;
    float cover = 0;     ///< The share of its convex outline that it fills.
    float platform = 0;  ///< The area of level floor in its lower half, as a share of that outline.
};

/// The area that triangles cover from above, on a coarse grid.
float shadow_area(const std::vector<Corners>& triangles, const Box& bounds) {
    constexpr int side = 48;
    const Vec2 cell = glm::max(Vec2(bounds.extent()) / float{side}, lattice_step);
    std::array<bool, std::size_t{side} * side> is_covered{};
    for (const Corners& corners : triangles) {
        const Box box = bounds_of(corners);
        const glm::ivec2 first(glm::max(glm::ceil(Vec2(box.low - bounds.low) / cell - 0.5F), 0.0F));
        const glm::ivec2 last(glm::min(glm::floor(Vec2(box.high - bounds.low) / cell - 0.5F), side - 1.0F));
        for (int y = first.y; y <= last.y; ++y) {
            for (int x = first.x; x <= last.x; ++x) {
                if (is_covered[x + side * y]) continue;
                const Vec3 point(Vec2(bounds.low) + (Vec2(x, y) + 0.5F) * cell, 0);
                const auto [least, most] = std::minmax({area_vector({point, corners[0], corners[1]}).z,
                                                        area_vector({point, corners[1], corners[2]}).z,
                                                        area_vector({point, corners[2], corners[0]}).z});
                is_covered[x + side * y] = least < most ? least >= 0 || most <= 0 : least != 0;
            }
        }
    }
    return static_cast<float>(std::ranges::count(is_covered, true)) * cell.x * cell.y;
}

Crown crown_above(const DrawnShape& shape, const Layers& layers, float base, const Box& bounds) {
    std::vector<Corners> triangles;
    std::vector<Vec3> points;
    float level_area = 0;
    for (const TriangleMesh* mesh : {&shape.solid, &shape.foliage}) {
        for (const Triangle& triangle : mesh->triangles) {
            const Corners corners = at_corners(mesh->positions, triangle);
            if (corners[0].z + corners[1].z + corners[2].z < 3 * base) continue;
            triangles.push_back(corners);
            const Vec3 area = area_vector(corners);
            if (area.z > 0.999F * glm::length(area) && corners[0].z < (base + bounds.high.z) / 2) level_area += area.z;
        }
        for (const Vec3& position : mesh->positions)
            if (position.z >= base) points.push_back(position);
    }
    if (triangles.empty()) return {};
    const Polytope hull = convex_hull(points, {.least_gain = 0.002F});
    float outline = lattice_step;
    for (const Triangle& face : hull.faces) outline += std::max(area_vector(at_corners(hull.vertices, face)).z, 0.0F);
    const Vec3 extent = heading_of(hull).own_bounds(hull.vertices).extent();
    const auto is_wide = [&](const std::vector<Vec3>& layer) {
        return !layer.empty() && layer.front().z >= base && width_of(layer) > 0.35F * std::min(extent.x, extent.y);
    };
    return {.center = bounds_of(hull.vertices).center(),
            .depth = static_cast<float>(std::ranges::count_if(layers, is_wide)) * bounds.extent().z / layer_count,
            .narrow_side = std::min(extent.x, extent.y),
            .long_side = std::max(extent.x, extent.y),
            .cover = shadow_area(triangles, bounds) / outline,
            .platform = level_area / outline};
}

bool is_wide_both_ways(const Crown& crown, float height) {
    return crown.narrow_side >= 0.18F * height && crown.narrow_side >= 0.4F * crown.long_side;
}

/// Whether something that has no cut-out leaves has the shape of a tree's crown all the same.
bool is_a_solid_crown(const Crown& crown, const DrawnShape& shape, float height) {
    if (crown.platform > 0.3F && shape.green_share < 0.3F) return false;
    if (crown.long_side > 1.5F * height) return false;
    // The head of a lamp post is slim too, but takes up less of its height.
    const bool is_slim = crown.narrow_side < 0.35F * height;
    const bool is_deep = crown.depth > (is_slim ? 0.42F : 0.25F) * height && crown.depth > 0.35F * crown.narrow_side;
    const bool is_ragged = crown.cover > 0.22F && crown.cover < 0.8F && !is_slim;
    return is_deep || is_ragged;
}

std::vector<Vec3> points_between(const Layers& layers, std::size_t first, std::size_t end) {
    std::vector<Vec3> points;
    for (std::size_t layer = first; layer < end; ++layer) points.append_range(layers[layer]);
    return points;
}

}  // namespace

std::vector<Polytope> trunk_of(const DrawnShape& shape, const Frame& frame, std::size_t most_vertices) {
    constexpr float share_that_the_trunk_reaches = 0.6F;
    constexpr std::size_t fewest_stem_layers = 3;
    constexpr float lowest_mound = 0.15F;
    const Box& bounds = frame.bounds;
    const float height = bounds.extent().z;
    const float width = std::min(bounds.extent().x, bounds.extent().y);
    if (height < avatar_height * frame.metre || width < 2 * avatar_radius * frame.metre) return {};
    const float layer_height = height / layer_count;
    const Layers layers = layers_of(shape.solid, bounds);
    const std::optional<Stem> stem = stem_in(layers, width, layer_height, frame.metre);
    if (!stem) return {};
    const auto height_of = [&](std::size_t layer) { return bounds.low.z + layer_height * static_cast<float>(layer); };
    // Leaves may hang below the top of the stem.
    const float base = height_of(shape.foliage.triangles.empty() ? stem->end : stem->first + 1);
    const Crown crown = crown_above(shape, layers, base, bounds);
    const float stem_width = width_of(layers[(stem->first + stem->end - 1) / 2]);
    if (!is_wide_both_ways(crown, height) || stem_width > 0.5F * crown.narrow_side) return {};
    const Vec2 fork = bounds_of(layers[stem->end - 1]).center();
    const bool is_borne_up = glm::distance(fork, crown.center) < 0.3F * crown.narrow_side &&
                             stem->end - stem->first >= fewest_stem_layers &&
                             height_of(stem->end) - height_of(stem->first) > 0.7F * stem_width;
    const bool is_leafy = area_of(shape.foliage) > 0.25F * area_of(shape.solid);
    if (!is_leafy && !(is_borne_up && is_a_solid_crown(crown, shape, height))) return {};

    // The trunk reaches the ground, and goes on up through a low crown.
    std::vector<Vec3> points = points_between(layers, stem->first, stem->end);
    for (const Vec3& point : layers[stem->first]) points.emplace_back(point.x, point.y, bounds.low.z);
    for (const Vec3& point : layers[stem->end - 1])
        points.emplace_back(point.x, point.y, std::max(point.z, bounds.low.z + share_that_the_trunk_reaches * height));
    std::vector<Polytope> hulls{rough_hull(points, frame, most_vertices)};
    if (const std::vector<Vec3> foot = points_between(layers, 0, stem->first);
        height_of(stem->first) - bounds.low.z > lowest_mound * frame.metre &&
        width_of(foot) > 2.5F * width_of(layers[stem->first]))
        hulls.push_back(rough_hull(foot, frame, most_vertices));
    return hulls;
}

}  // namespace meshsmith::collision
