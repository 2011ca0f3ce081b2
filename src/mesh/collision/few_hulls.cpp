#include "mesh/collision/few_hulls.hpp"

#include <algorithm>

#include "mesh/collision/block_search.hpp"
#include "mesh/collision/coarsen.hpp"
#include "mesh/collision/convex_hull.hpp"
#include "mesh/collision/solid_hull.hpp"
#include "mesh/collision/upright_box.hpp"
#include "mesh/collision/weight.hpp"

namespace meshsmith::collision {
namespace {

/// Enough for a ball to roll.
constexpr std::size_t most_rough_vertices = 24;

Polytope close_hull(std::span<const Vec3> points, const Frame& frame) {
    const float tolerance = std::min(0.004F, 0.01F * frame.metre);
    return thickened(without_flat_corners(convex_hull(points, {.tolerance = tolerance})), frame);
}

Polytope roughened(Polytope shape, const Frame& frame, std::size_t most_vertices) {
    constexpr float box_swelling = 0.2F;
    constexpr float hull_swelling = 0.1F;
    const float volume = volume_of(shape);
    // A large shape may swell by only a few centimetres on average.
    const float most_added = 0.04F * frame.metre * area_of(shape);
    const auto swells_by = [&](const Polytope& larger, float share) {
        return volume_of(larger) - volume <= std::min(share * volume, most_added);
    };
    const std::optional<Polytope> box = upright_box(shape, frame);
    if (box && swells_by(*box, box_swelling)) return *box;

    shape = with_at_most(std::move(shape), frame.bounds, std::min(most_vertices, most_rough_vertices));
    for (std::optional<Polytope> fewer;
         (fewer = coarser(shape, frame.bounds, box_vertices)) && swells_by(*fewer, hull_swelling);)
        shape = std::move(*fewer);
    return box && volume_of(*box) < (1 + hull_swelling) * volume_of(shape) ? *box : shape;
}

/// Rough hulls round blocks of points. The vertices that a simple block does not need go to the others.
std::vector<Polytope> hulls_round(const std::vector<std::vector<Vec3>>& blocks, const Frame& frame,
                                  const Allowance& allowance) {
    std::vector<Polytope> hulls;
    hulls.reserve(blocks.size());
    for (const std::vector<Vec3>& block : blocks) hulls.push_back(close_hull(block, frame));
    std::ranges::stable_sort(hulls, {}, [](const Polytope& hull) { return hull.vertices.size(); });
    std::size_t left = allowance.hulls_and_vertices;
    for (std::size_t i = 0; i < hulls.size(); ++i) {
        hulls[i] =
            roughened(std::move(hulls[i]), frame, std::min(left / (hulls.size() - i) - 1, allowance.hull_vertices));
        left -= hulls[i].vertices.size() + 1;
    }
    return hulls;
}

float total_volume(const std::vector<Polytope>& hulls) {
    float volume = 0;
    for (const Polytope& hull : hulls) volume += volume_of(hull);
    return volume;
}

/// The range along an axis that holds all but the smallest faces across it.
std::pair<float, float> range_of_large_faces(const TriangleMesh& mesh, const Heading& heading, int axis) {
    constexpr float share_of_fittings = 0.04F;
    std::vector<std::pair<float, float>> faces;
    float total = 0;
    for (const Triangle& triangle : mesh.triangles) {
        const Corners corners = at_corners(mesh.positions, triangle);
        const float area = std::abs(heading.to_own(area_vector(corners))[axis]);
        for (const Vec3& corner : corners) faces.emplace_back(heading.to_own(corner)[axis], area);
        total += 3 * area;
    }
    std::ranges::sort(faces);
    std::pair range{faces.front().first, faces.back().first};
    float passed = 0;
    for (const auto& [place, area] : faces) {
        if (passed <= share_of_fittings * total) range.first = place;
        if (passed <= (1 - share_of_fittings) * total) range.second = place;
        passed += area;
    }
    return range;
}

}  // namespace

Polytope rough_hull(std::span<const Vec3> points, const Frame& frame, std::size_t most_vertices) {
    return roughened(close_hull(points, frame), frame, most_vertices);
}

std::vector<Polytope> few_hulls(const TriangleMesh& mesh, const Frame& frame, const Allowance& allowance) {
    constexpr float smallest_to_divide = 0.35F;
    const Polytope whole = close_hull(mesh.positions, frame);
    std::vector<Polytope> best{
        roughened(whole, frame, std::min(allowance.hulls_and_vertices - 1, allowance.hull_vertices))};
    const std::size_t most = std::min({allowance.hulls, allowance.hulls_and_vertices / count_of_a_box, most_blocks});
    if (most < 2 || largest(frame.bounds.extent()) < smallest_to_divide * frame.metre) return best;

    // Each further hull must spare a good share of the volume, or of a large model a cubic metre or so.
    const float volume = total_volume(best);
    const float price = std::min(0.06F * volume, 0.02F * volume + frame.metre * frame.metre * frame.metre);
    float least_cost = volume - price / 2;
    BlockSearch search(mesh, heading_of(whole));
    for (std::size_t count = 2; count <= most; ++count) {
        const std::vector<std::vector<Vec3>> blocks = search.blocks(count);
        if (blocks.size() < count) continue;
        std::vector<Polytope> hulls = hulls_round(blocks, frame, allowance);
        const float cost = total_volume(hulls) + price * static_cast<float>(count - 1);
        if (cost < least_cost) std::tie(best, least_cost) = std::pair(std::move(hulls), cost);
    }
    return best;
}

Polytope leaf_hull(const TriangleMesh& mesh, const Frame& frame, std::size_t most_vertices) {
    constexpr float thickest_leaf = 0.35F;  // As a share of its width.
    const Polytope whole = close_hull(mesh.positions, frame);
    const Heading heading = heading_of(whole);
    const Vec3 extent = heading.own_bounds(whole.vertices).extent();
    std::array axes{0, 1, 2};
    std::ranges::stable_sort(axes, {}, [&](int axis) { return extent[axis]; });
    if (mesh.triangles.empty() || extent[axes[0]] > thickest_leaf * extent[axes[1]])
        return roughened(whole, frame, most_vertices);

    const auto [low, high] = range_of_large_faces(mesh, heading, axes[0]);
    std::vector<Vec3> points;
    for (const Vec3& position : mesh.positions) {
        Vec3 own = heading.to_own(position);
        own[axes[0]] = std::clamp(own[axes[0]], low, high);
        points.push_back(glm::clamp(heading.from_own(own), frame.bounds.low, frame.bounds.high));
    }
    return rough_hull(points, frame, most_vertices);
}

}  // namespace meshsmith::collision
