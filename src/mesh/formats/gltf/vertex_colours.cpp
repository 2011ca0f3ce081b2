#include "mesh/formats/gltf/vertex_colours.hpp"

#include <algorithm>
#include <bit>

#include "mesh/model/numbering.hpp"

namespace meshsmith::gltf {
namespace {

constexpr float tint_steps = 1023;

}  // namespace

Tint tint_of(const Vec4& colour) {
    // Square roots space the steps about as the eye does.
    const Vec4 steps = glm::sqrt(glm::clamp(colour, 0.0F, 1.0F)) * tint_steps + 0.5F;
    return std::bit_cast<Tint>(glm::vec<4, std::uint16_t>(steps));
}

Vec4 colour_of(const Tint& tint) {
    const Vec4 roots = Vec4(tint[0], tint[1], tint[2], tint[3]) / tint_steps;
    return roots * roots;
}

VertexColours summarise_colours(const Surface& surface, const std::vector<Vec4>& colours) {
    constexpr float unseen_difference = 1.5F / 255;
    // Flat triangles amid a gradient would show as blotches, so a piece is flat only as a whole.
    DisjointSets pieces(colours.size());
    for (const Triangle& triangle : surface.triangles) pieces.join(triangle);
    std::vector<bool> blends(colours.size());
    for (const Triangle& triangle : surface.triangles) {
        const auto [a, b, c] = at_corners(colours, triangle);
        if (largest(glm::max(glm::abs(a - b), glm::abs(a - c))) > unseen_difference)
            blends[pieces.find(triangle[0])] = true;
    }

    VertexColours summary;
    for (const Triangle& triangle : surface.triangles) {
        const auto [a, b, c] = at_corners(colours, triangle);
        const double weight = glm::length(DVec3(area_vector(at_corners(surface.positions, triangle)))) + 1e-30;
        const MeanColour own{.weighted_sum = glm::dvec4(a + b + c) * (weight / 3), .weight = weight};
        summary.all.add(own);
        summary.tints.push_back(blends[pieces.find(triangle[0])] ? blended : tint_of(a));
        if (summary.tints.back() == blended) summary.gradients.add(own);
    }
    // In a mesh that shares no vertices, a few are flat by chance.
    if (summary.gradients.weight > summary.all.weight / 2) {
        std::ranges::fill(summary.tints, blended);
        summary.gradients = summary.all;
    }
    return summary;
}

void Palette::add(const VertexColours& colours) {
    constexpr std::size_t past_any_budget = 1024;
    for (std::size_t i = 0; i < colours.tints.size() && tints_.size() < past_any_budget; ++i)
        if (colours.tints[i] != blended && (i == 0 || colours.tints[i] != colours.tints[i - 1]))
            tints_.insert(colours.tints[i]);
    all_.add(colours.all);
    gradients_.add(colours.gradients);
}

std::map<Tint, Surface> Palette::split(Surface surface, const VertexColours& colours) const {
    const auto drawn = [&](const Tint& tint) {
        const MeanColour& kind = too_many_ ? all_ : gradients_;
        return too_many_ || tint == blended ? tint_of(kind.weighted_sum / kind.weight) : tint;
    };
    std::map<Tint, Surface> pieces;
    if (colours.tints.empty()) {
        pieces[tint_of(Vec4(1))] = std::move(surface);
    } else if (too_many_ || std::ranges::count(colours.tints, colours.tints.front()) == std::ssize(colours.tints)) {
        pieces[drawn(colours.tints.front())] = std::move(surface);
    } else {
        std::map<Tint, std::vector<Triangle>> by_tint;
        for (std::size_t i = 0; i < colours.tints.size(); ++i)
            by_tint[drawn(colours.tints[i])].push_back(surface.triangles[i]);
        for (const auto& [tint, triangles] : by_tint) pieces[tint] = extracted(surface, triangles);
    }
    return pieces;
}

}  // namespace meshsmith::gltf
