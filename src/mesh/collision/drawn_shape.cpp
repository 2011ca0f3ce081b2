#include "mesh/collision/drawn_shape.hpp"

#include <algorithm>
#include <numeric>

#include <glm/ext/vector_int3.hpp>

#include "mesh/collision/triangles.hpp"
#include "mesh/model/numbering.hpp"

namespace meshsmith::collision {
namespace {

bool is_green(const Material& material) {
    return material.colour.g > 1.15F * material.colour.r && material.colour.g > 1.15F * material.colour.b;
}

/// For each triangle, whether its connected piece is a small open sheet.
std::vector<bool> cards_in(const Surface& surface) {
    constexpr Index most_triangles = 400;
    Numbering<Vec3> places(surface.positions.size());
    std::vector<Index> numbers;
    numbers.reserve(surface.positions.size());
    for (const Vec3& position : surface.positions) numbers.push_back(places.number(position));
    DisjointSets pieces(places.size());
    Numbering<Triangle> distinct(surface.triangles.size());
    for (const Triangle& triangle : surface.triangles) {
        // A card that is modelled from both sides counts once.
        Triangle corners = at_corners(numbers, triangle);
        std::ranges::sort(corners);
        distinct.number(corners);
        pieces.join(corners);
    }
    std::vector<Index> vertices(places.size());
    std::vector<Index> triangles(places.size());
    for (Index place = 0; place < places.size(); ++place) ++vertices[pieces.find(place)];
    for (const Triangle& corners : distinct.keys()) ++triangles[pieces.find(corners[0])];
    std::vector<bool> is_card;
    for (const Triangle& triangle : surface.triangles) {
        // By Euler's formula, a closed piece has 4 more than this, and each edge of a border adds 1.
        const Index piece = pieces.find(numbers[triangle[0]]);
        is_card.push_back(triangles[piece] <= most_triangles &&
                          (triangles[piece] < 4 || 2 * vertices[piece] > triangles[piece] + 4));
    }
    return is_card;
}

/// Whether the cards are many, and neither a few directions nor the upright ones have most of their area.
bool are_scattered(const Surface& surface, const std::vector<bool>& is_card) {
    constexpr std::size_t fewest_triangles = 32;
    constexpr std::ptrdiff_t few_directions = 6;
    constexpr int bins = 7;
    std::array<float, std::size_t{bins} * bins * bins> areas{};
    float slanted = 0;
    for (std::size_t i = 0; i < is_card.size(); ++i) {
        if (!is_card[i]) continue;
        const Vec3 area = area_vector(at_corners(surface.positions, surface.triangles[i]));
        const Vec3 normal = unit_or(area, Vec3(0));
        const glm::ivec3 bin(normal * (glm::dot(normal, Vec3(0.1F, 0.3F, 1)) < 0 ? -3.0F : 3.0F) + 3.5F);
        areas[bin.x + bins * (bin.y + bins * bin.z)] += glm::length(area);
        if (std::abs(normal.z) > 0.1F && std::abs(normal.z) < 0.995F) slanted += glm::length(area);
    }
    std::ranges::sort(areas, std::greater());
    const float total = std::accumulate(areas.begin(), areas.end(), 0.0F);
    return static_cast<std::size_t>(std::ranges::count(is_card, true)) >= fewest_triangles && slanted > total / 2 &&
           std::accumulate(areas.begin(), areas.begin() + few_directions, 0.0F) < 0.75F * total;
}

/// For each triangle, whether it is foliage, or nothing if none is.
std::vector<bool> foliage_in(const Surface& surface, const Material& material) {
    if (material.alpha_mode == AlphaMode::opaque || !material.map(Slot::colour)) return {};
    std::vector<bool> is_card = cards_in(surface);
    if (!are_scattered(surface, is_card)) is_card.clear();
    return is_card;
}

}  // namespace

TriangleMesh mesh_of(const SurfaceRefs& surfaces) {
    TriangleMesh mesh;
    for (const Surface* surface : surfaces)
        append(mesh, {.positions = surface->positions, .triangles = surface->triangles});
    return mesh;
}

DrawnShape drawn_shape(const SurfaceRefs& surfaces, std::span<const Material> materials) {
    const Material plain;
    DrawnShape shape;
    float green = 0;
    for (const Surface* surface : surfaces) {
        const Material& material = surface->material < materials.size() ? materials[surface->material] : plain;
        const std::vector<bool> is_foliage = foliage_in(*surface, material);
        if (is_foliage.empty()) {
            const TriangleMesh mesh = mesh_of({surface});
            if (is_green(material)) green += area_of(mesh);
            append(shape.solid, mesh);
            continue;
        }
        // A card shares no vertex with the rest, so one numbering serves both meshes.
        std::vector<Index> numbers(surface->positions.size(), no_index);
        for (std::size_t i = 0; i < is_foliage.size(); ++i)
            add_triangle(is_foliage[i] ? shape.foliage : shape.solid, surface->triangles[i], surface->positions,
                         numbers);
    }
    if (green > 0) shape.green_share = green / area_of(shape.solid);
    return shape;
}

}  // namespace meshsmith::collision
