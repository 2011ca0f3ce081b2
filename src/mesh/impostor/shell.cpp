#include "mesh/impostor/shell.hpp"

#include <meshoptimizer.h>

#include "mesh/impostor/charts.hpp"
#include "mesh/lod/outline.hpp"
#include "mesh/model/numbering.hpp"

namespace meshsmith::impostor {
namespace {

/// How far each point of a grid round the box lies inside all that the cameras see, in samples.
/// After Curless and Levoy, "A Volumetric Method for Building Complex Models from Range Images" (1996).
class CarvedGrid {
public:
    explicit CarvedGrid(const render::Survey& survey)
        : counts_(glm::ivec3(glm::clamp(survey.extent / survey.radius() * cells_a_radius, 4.0F, 64.0F)) + 2),
          step_(survey.extent / Vec3(counts_ - 2)),
          values_(static_cast<std::size_t>(counts_.x) * counts_.y * counts_.z, -band) {
        for (std::size_t index = 0; index < values_.size(); ++index) {
            const glm::ivec3 at = place_of(index);
            if (largest(-at) < 0 && largest(at - counts_) < -1) values_[index] = depth_inside(survey, position_of(at));
        }
    }

    /// The surface where the depth is zero. Gibson, "Constrained Elastic Surface Nets" (1998).
    [[nodiscard]] Surface surface() const {
        Surface skin;
        std::vector<Index> vertices(values_.size(), no_index);
        const auto vertex_in = [&](const glm::ivec3& cell) {
            Index& vertex = vertices[index_of(cell)];
            if (vertex == no_index) {
                vertex = static_cast<Index>(skin.positions.size());
                skin.positions.push_back(mean_crossing(cell));
            }
            return vertex;
        };
        for (std::size_t index = 0; index < values_.size(); ++index) {
            if (values_[index] <= 0) continue;
            const glm::ivec3 at = place_of(index);
            for (int side = 0; side < 6; ++side) {
                const int axis = side / 2;
                const bool is_ahead = side % 2 == 0;
                const glm::ivec3 beside = is_ahead ? at + unit(axis) : at - unit(axis);
                if (values_[index_of(beside)] > 0) continue;
                const glm::ivec3 cell = glm::min(at, beside);
                const glm::ivec3 u = unit((axis + (is_ahead ? 1 : 2)) % 3);
                const glm::ivec3 v = 1 - unit(axis) - u;
                const std::array quad{vertex_in(cell - u - v), vertex_in(cell - v), vertex_in(cell),
                                      vertex_in(cell - u)};
                skin.triangles.push_back({quad[0], quad[1], quad[2]});
                skin.triangles.push_back({quad[0], quad[2], quad[3]});
            }
        }
        return skin;
    }

private:
    static constexpr float cells_a_radius = 20;
    static constexpr float band = 2;

    static glm::ivec3 unit(int axis) { return {axis == 0, axis == 1, axis == 2}; }

    /// The nearest of four samples counts, which thickens the model a little, so that thin parts reach a point.
    static float depth_inside(const render::Survey& survey, const Vec3& point) {
        float least = band;
        for (const render::Sighting& sighting : survey.sightings) {
            const Vec3 at = sighting.view.project(point);
            const float* depths = &sighting.depths[sighting.view.sample_at(Vec2(at) - 0.5F)];
            const int width = sighting.view.width;
            least = std::min(least, std::max({depths[0], depths[1], depths[width], depths[width + 1]}) - at.z + 0.75F);
            if (least <= -band) return -band;
        }
        return least;
    }

    [[nodiscard]] glm::ivec3 place_of(std::size_t index) const {
        const int number = static_cast<int>(index);
        return {number % counts_.x, number / counts_.x % counts_.y, number / counts_.x / counts_.y};
    }
    [[nodiscard]] std::size_t index_of(const glm::ivec3& at) const {
        return (at.z * counts_.y + at.y) * counts_.x + at.x;
    }
    [[nodiscard]] Vec3 position_of(const glm::ivec3& at) const { return (Vec3(at) - Vec3(counts_ - 1) / 2.0F) * step_; }

    [[nodiscard]] Vec3 mean_crossing(const glm::ivec3& cell) const {
        Vec4 sum(0);
        for (int edge = 0; edge < 12; ++edge) {
            const int axis = edge / 4;
            const glm::ivec3 from = cell + unit((axis + 1) % 3) * (edge % 2) + unit((axis + 2) % 3) * (edge / 2 % 2);
            const float before = values_[index_of(from)];
            const float after = values_[index_of(from + unit(axis))];
            if ((before > 0) != (after > 0))
                sum += Vec4(glm::mix(position_of(from), position_of(from + unit(axis)), before / (before - after)), 1);
        }
        return Vec3(sum) / sum.w;
    }

    glm::ivec3 counts_;
    Vec3 step_;
    std::vector<float> values_;
};

/// Collapses edges, and moves the vertices that are left to where they best keep the shape.
Surface collapsed(Surface skin, std::size_t triangles) {
    if (skin.triangles.empty()) return skin;
    std::vector<Index> corners(std::from_range, skin.triangles | std::views::join);
    corners.resize(meshopt_simplifyWithUpdate(corners.data(), corners.size(), &skin.positions.front().x,
                                              skin.positions.size(), sizeof(Vec3), nullptr, 0, nullptr, 0, nullptr,
                                              3 * triangles, 1, 0, nullptr));
    skin.triangles.clear();
    for (std::size_t first = 0; first < corners.size(); first += 3)
        skin.triangles.push_back({corners[first], corners[first + 1], corners[first + 2]});
    skin.normals.assign(skin.positions.size(), Vec3(0));
    return extracted(skin, skin.triangles);
}

/// The joined triangles that all face along an axis, and that cover the most when seen along it.
std::pair<float, std::vector<Triangle>> largest_patch(const Surface& skin, const Vec3& axis) {
    // The steepest triangles get few texels, but each seam costs a row of vertices.
    constexpr float least_cosine = 0.2F;
    const auto seen_area = [&](const Triangle& triangle) {
        const Vec3 area = area_vector(at_corners(skin.positions, triangle));
        return glm::dot(area, axis) > least_cosine * glm::length(area) ? glm::dot(area, axis) : 0;
    };
    DisjointSets patches(skin.positions.size());
    for (const Triangle& triangle : skin.triangles)
        if (seen_area(triangle) > 0) patches.join(triangle);
    std::vector<float> areas(skin.positions.size());
    for (const Triangle& triangle : skin.triangles) areas[patches.find(triangle[0])] += seen_area(triangle);
    const auto most = std::ranges::max_element(areas);
    std::vector<Triangle> patch;
    for (const Triangle& triangle : skin.triangles)
        if (seen_area(triangle) > 0 && patches.find(triangle[0]) == most - areas.begin()) patch.push_back(triangle);
    return {*most, patch};
}

std::vector<Chart> charts_of(Surface skin, float radius) {
    const std::vector<Vec3> axes = cube_directions(1);
    std::vector<Chart> charts;
    while (!skin.triangles.empty()) {
        std::pair<float, std::vector<Triangle>> best;
        Vec3 best_axis(0);
        for (const Vec3& axis : axes) {
            auto patch = largest_patch(skin, axis);
            if (patch.first <= best.first) continue;
            best = std::move(patch);
            best_axis = axis;
        }
        constexpr float too_small_to_see = 5e-4F;
        if (best.first < too_small_to_see * radius * radius) break;
        Chart& chart = charts.emplace_back(extracted(skin, best.second));
        const Vec3 right = unit_or(glm::cross(Vec3(0, 0, 1), best_axis), Vec3(1, 0, 0));
        for (const Vec3& position : chart.positions)
            chart.uvs.push_back(Vec2(glm::dot(position, right), glm::dot(position, glm::cross(right, best_axis))) /
                                radius);
        std::erase_if(skin.triangles,
                      [&](const Triangle& triangle) { return std::ranges::contains(best.second, triangle); });
    }
    return charts;
}

}  // namespace

// Every coarser skin is made from this one, which is far quicker than starting from the grid's each time.
Shell::Shell(const render::Survey& survey) : survey_(survey), skin_(collapsed(CarvedGrid(survey).surface(), 1000)) {}

Impostor Shell::simplified(std::size_t triangles) const {
    Surfaces skins{collapsed(skin_, triangles)};
    lod::fit_outline(skins, survey_, std::array{render::Paint{}}, triangles < 120 ? 64 : 128);
    rebuild_lost_normals(skins.front());
    for (Vec3& normal : skins.front().normals) normal = coarse_normal(normal);
    return pack_charts(charts_of(std::move(skins.front()), survey_.radius()),
                       std::clamp(3.0F * std::sqrt(static_cast<float>(triangles)), 19.0F, 38.0F), 2);
}

}  // namespace meshsmith::impostor
