#include "mesh/lod/outline.hpp"

#include <optional>

#include <glm/mat3x3.hpp>
#include <glm/matrix.hpp>

#include "mesh/model/numbering.hpp"

namespace meshsmith::lod {
namespace {

/// The least-squares sums of all that asks one vertex to move. Lengths are in samples.
struct Pull {
    glm::mat3 stiffness{0};
    Vec3 force{0};

    void add(const Vec3& direction, float distance, float weight) {
        stiffness += glm::outerProduct(direction, direction * weight);
        force += direction * (distance * weight);
    }
};

/// How far outward of a point the model's outline is, in samples, or nothing if it is not near.
std::optional<float> distance_to_outline(const render::Sighting& sighting, const Vec2& from, const Vec2& outward) {
    constexpr int farthest = 8;
    const auto is_inside = [&](float distance) {
        return sighting.covers(sighting.view.sample_at(from + outward * distance));
    };
    const bool starts_inside = is_inside(0);
    const float step = starts_inside ? 1 : -1;
    for (int count = 1; count <= farthest; ++count)
        if (is_inside(step * static_cast<float>(count)) != starts_inside)
            return step * (static_cast<float>(count) - 0.5F);
    return std::nullopt;
}

class OutlineFitter {
public:
    OutlineFitter(const Surfaces& surfaces, const render::Survey& survey, std::span<const render::Paint> paints)
        : survey_(survey) {
        std::size_t vertices = 0;
        for (const Surface& surface : surfaces) vertices += surface.positions.size();
        Numbering<Vec3> places(vertices);
        for (const Surface& surface : surfaces) {
            std::vector<Index>& numbers = numbers_.emplace_back();
            for (const Vec3& position : surface.positions) numbers.push_back(places.number(position + 0.0F));
            const Material& material = paints[surface.material].material;
            // The edge of a cut-out or a pane is not where it is seen to end.
            if (is_see_through(material)) continue;
            for (const Triangle& triangle : surface.triangles) {
                const auto [a, b, c] = at_corners(numbers, triangle);
                triangles_.push_back({a, b, c});
                if (material.double_sided) triangles_.push_back({a, c, b});
            }
        }
        positions_ = places.keys();
    }

    /// Takes one step, by every second view.
    void improve(std::size_t first_view, float rate) {
        pulls_.assign(positions_.size(), {});
        for (std::size_t view = first_view; view < survey_.sightings.size(); view += 2)
            pull_to(survey_.sightings[view]);
        constexpr float inertia = 1.5F;
        const float scale = survey_.sightings.front().view.scale;
        for (std::size_t vertex = 0; vertex < positions_.size(); ++vertex) {
            const auto& [stiffness, force] = pulls_[vertex];
            const float damping = inertia + 0.03F * (stiffness[0][0] + stiffness[1][1] + stiffness[2][2]);
            const Vec3 move = glm::inverse(stiffness + glm::mat3(damping)) * force * (rate / scale);
            positions_[vertex] = glm::clamp(positions_[vertex] + move, survey_.extent / -2.0F, survey_.extent / 2.0F);
        }
    }

    void write(Surfaces& surfaces, float steps) const {
        for (std::size_t surface = 0; surface < surfaces.size(); ++surface)
            for (std::size_t vertex = 0; vertex < numbers_[surface].size(); ++vertex)
                surfaces[surface].positions[vertex] =
                    on_grid(positions_[numbers_[surface][vertex]], survey_.extent, steps);
    }

private:
    void pull_to(const render::Sighting& sighting) {
        const render::View& view = sighting.view;
        projected_.clear();
        for (const Vec3& position : positions_) projected_.push_back(view.project(position));
        covered_.assign(view.area(), 0);
        const auto faces_camera = [&](const Triangle& triangle) {
            return render::doubled_area(at_corners(projected_, triangle)) > 0;
        };
        for (const Triangle& triangle : triangles_ | std::views::filter(faces_camera))
            render::rasterise(at_corners(projected_, triangle), view.width, view.height,
                              [&](std::size_t sample, const Vec3&) { covered_[sample] = 1; });
        for (const Triangle& triangle : triangles_ | std::views::filter(faces_camera))
            for (std::size_t k = 0; k < 3; ++k) pull_edge(sighting, triangle[k], triangle[(k + 1) % 3]);
    }

    /// Pulls the stretches of an edge that are on the outline towards the model's own.
    void pull_edge(const render::Sighting& sighting, Index from, Index to) {
        const Vec2 along = projected_[to] - projected_[from];
        const float length = glm::length(along);
        if (length < 0.1F) return;
        const Vec2 outward = Vec2(along.y, -along.x) / length;
        const Vec3 direction = sighting.view.right * outward.x + sighting.view.up * outward.y;
        const int count = static_cast<int>(length / 2) + 1;
        for (int i = 0; i < count; ++i) {
            const float share = (static_cast<float>(i) + 0.5F) / static_cast<float>(count);
            const Vec2 point = Vec2(projected_[from]) + along * share;
            if (covered_[sighting.view.sample_at(point + outward * 0.75F)]) continue;
            const std::optional<float> distance = distance_to_outline(sighting, point, outward);
            if (!distance) continue;
            // What is far off counts for less, since it is often another feature's outline.
            const float weight = length / static_cast<float>(count) / (1 + 0.5F * std::abs(*distance));
            pulls_[from].add(direction, *distance, weight * (1 - share));
            pulls_[to].add(direction, *distance, weight * share);
        }
    }

    const render::Survey& survey_;
    std::vector<std::vector<Index>> numbers_;  ///< For each surface, the place of each vertex in `positions_`.
    std::vector<Vec3> positions_;
    std::vector<Triangle> triangles_;
    std::vector<Pull> pulls_;
    std::vector<Vec3> projected_;
    std::vector<std::uint8_t> covered_;
};

}  // namespace

void fit_outline(Surfaces& surfaces, const render::Survey& survey, std::span<const render::Paint> paints, float steps) {
    OutlineFitter fitter(surfaces, survey, paints);
    for (std::size_t turn = 0; const float rate : {1.2F, 1.2F, 1.2F, 1.2F, 1.0F, 1.0F, 0.7F, 0.5F})
        fitter.improve(turn++ % 2, rate);
    fitter.write(surfaces, steps);
}

}  // namespace meshsmith::lod
