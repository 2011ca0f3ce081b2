#include "mesh/baking/tints.hpp"

#include <bit>
#include <map>

#include "mesh/model/numbering.hpp"
#include "mesh/model/posing.hpp"

namespace meshsmith::baking {
namespace {

constexpr float tint_steps = 1023;

/// Stands in place of a tint for a triangle that blends colours, or is joined to one that does.
constexpr Tint blended{0xffff, 0xffff, 0xffff, 0xffff};

struct MeanColour {
    glm::dvec4 weighted_sum{0};
    double weight = 0;

    void add(const Surface& surface, const Triangle& triangle) {
        const auto [a, b, c] = at_corners(surface.colours, triangle);
        const double area = glm::length(DVec3(area_vector(at_corners(surface.positions, triangle)))) + 1e-30;
        weighted_sum += glm::dvec4(a + b + c) * (area / 3);
        weight += area;
    }
    [[nodiscard]] Vec4 value() const { return weight > 0 ? Vec4(weighted_sum / weight) : Vec4(1); }
};

std::vector<Tint> triangle_tints(const Surface& surface) {
    // Flat triangles amid a gradient would show as blotches, so a piece is flat only as a whole.
    DisjointSets pieces(surface.colours.size());
    for (const Triangle& triangle : surface.triangles) pieces.join(triangle);
    std::vector<bool> blends(surface.colours.size());
    for (Index vertex = 0; vertex < blends.size(); ++vertex)
        if (perceived_difference(surface.colours[vertex], surface.colours[pieces.find(vertex)]) > unseen_difference / 2)
            blends[pieces.find(vertex)] = true;

    std::vector<Tint> tints;
    MeanColour all;
    MeanColour gradients;
    for (const Triangle& triangle : surface.triangles) {
        const Index piece = pieces.find(triangle[0]);
        tints.push_back(blends[piece] ? blended : tint_of(surface.colours[piece]));
        all.add(surface, triangle);
        if (blends[piece]) gradients.add(surface, triangle);
    }
    // In a mesh that shares no vertices, a few are flat by chance.
    if (gradients.weight > all.weight / 2) std::ranges::fill(tints, blended);
    return tints;
}

std::map<Tint, Surface> split_by_tint(Surface surface, const Colouring& colouring, bool keeps_flat_tints) {
    std::map<Tint, std::vector<Triangle>> by_tint;
    if (!surface.colours.empty() && keeps_flat_tints && !colouring.is_even) {
        const std::vector<Tint> tints = triangle_tints(surface);
        for (std::size_t i = 0; i < tints.size(); ++i)
            by_tint[tints[i] == blended ? tint_of(colouring.blended_mean) : tints[i]].push_back(surface.triangles[i]);
    } else {
        by_tint.try_emplace(tint_of(surface.colours.empty() ? Vec4(1) : colouring.mean));
    }
    surface.colours = std::vector<Vec4>();
    std::map<Tint, Surface> pieces;
    if (by_tint.size() == 1) {
        pieces[by_tint.begin()->first] = std::move(surface);
    } else {
        for (const auto& [tint, triangles] : by_tint) pieces[tint] = extracted(surface, triangles);
    }
    return pieces;
}

/// Gives the model a material for each pair of an old one and a tint, and numbers the pairs.
void copy_materials(Model& model, std::map<std::pair<Index, Tint>, Index>& numbers) {
    const std::vector<Material> materials = std::exchange(model.materials, {});
    const std::vector<Index> joint_sets = std::exchange(model.joint_sets, {});
    std::map<std::pair<Index, Tint>, Index> first_alike;
    for (auto& [key, number] : numbers) {
        const auto& [source, tint] = key;
        number = static_cast<Index>(model.materials.size());
        Material& material = model.materials.emplace_back(materials[source]);
        material.colour *= colour_of(tint);
        if (material.look != no_index)
            material.look = first_alike.try_emplace({material.look, tint}, number).first->second;
        if (!joint_sets.empty()) model.joint_sets.push_back(joint_sets[source]);
    }
}

}  // namespace

Tint tint_of(const Vec4& colour) {
    return std::bit_cast<Tint>(glm::vec<4, std::uint16_t>(perceived(colour) * tint_steps + 0.5F));
}

Vec4 colour_of(const Tint& tint) {
    const Vec4 roots = Vec4(tint[0], tint[1], tint[2], tint[3]) / tint_steps;
    return roots * roots;
}

Colouring colouring_of(const SurfaceRefs& surfaces) {
    constexpr std::size_t past_any_budget = 1024;
    Colouring colouring;
    MeanColour all;
    MeanColour gradients;
    BoxOf<Vec4> range;
    for (const Surface* surface : surfaces) {
        range.add(bounds_of(surface->colours));
        const std::vector<Tint> tints = triangle_tints(*surface);
        for (std::size_t i = 0; i < tints.size(); ++i) {
            all.add(*surface, surface->triangles[i]);
            if (tints[i] == blended) {
                gradients.add(*surface, surface->triangles[i]);
            } else if (colouring.flat_tints.size() < past_any_budget && (i == 0 || tints[i] != tints[i - 1])) {
                colouring.flat_tints.insert(tints[i]);
            }
        }
    }
    colouring.blends = gradients.weight > 0;
    colouring.is_even = range.empty() || perceived_difference(range.low, range.high) <= unseen_difference;
    colouring.mean = all.value();
    colouring.blended_mean = gradients.value();
    return colouring;
}

void tint_materials(Model& model, std::span<const Colouring> colourings, const std::vector<bool>& keeps_flat_tints) {
    std::vector<std::pair<Index, Tint>> keys;  // In the order of `for_each_surface`.
    std::map<std::pair<Index, Tint>, Index> numbers;
    for (LodGroup& group : model.groups) {
        for (Surfaces& level : group.levels) {
            for (Surface& surface : std::exchange(level, {})) {
                const Index material = surface.material;
                for (auto& [tint, piece] :
                     split_by_tint(std::move(surface), colourings[material], keeps_flat_tints[material])) {
                    numbers.try_emplace(keys.emplace_back(material, tint));
                    level.push_back(std::move(piece));
                }
            }
        }
    }
    copy_materials(model, numbers);
    auto key = keys.begin();
    for_each_surface(model, [&](Surface& surface) { surface.material = numbers[*key++]; });
}

}  // namespace meshsmith::baking
