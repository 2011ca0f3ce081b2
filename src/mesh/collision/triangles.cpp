#include "mesh/collision/triangles.hpp"

#include <algorithm>
#include <utility>

#include <meshoptimizer.h>

#include "mesh/model/numbering.hpp"

namespace meshsmith::collision {

void add_triangle(TriangleMesh& mesh, const Triangle& triangle, const std::vector<Vec3>& positions,
                  std::vector<Index>& numbers) {
    for (const Index vertex : triangle) {
        if (numbers[vertex] != no_index) continue;
        numbers[vertex] = static_cast<Index>(mesh.positions.size());
        mesh.positions.push_back(positions[vertex]);
    }
    mesh.triangles.push_back(at_corners(numbers, triangle));
}

void append(TriangleMesh& whole, const TriangleMesh& piece) {
    const auto first = static_cast<Index>(whole.positions.size());
    whole.positions.append_range(piece.positions);
    for (const auto& [a, b, c] : piece.triangles) whole.triangles.push_back({first + a, first + b, first + c});
}

TriangleMesh welded(const TriangleMesh& mesh) {
    Numbering<Vec3> positions(mesh.positions.size());
    std::vector<Index> numbers;
    numbers.reserve(mesh.positions.size());
    for (const Vec3& position : mesh.positions) {
        const DVec3 steps = glm::floor((DVec3(position) + 0.5) / narrowest_triangle + 0.5);
        numbers.push_back(positions.number(steps * narrowest_triangle - 0.5));
    }
    TriangleMesh joined{.positions = positions.keys(), .triangles = mesh.triangles};
    for (Triangle& triangle : joined.triangles) triangle = at_corners(numbers, triangle);
    return joined;
}

TriangleMesh clean(const TriangleMesh& mesh, std::size_t* slivers) {
    const TriangleMesh joined = welded(mesh);
    TriangleMesh kept;
    std::vector<Index> numbers(joined.positions.size(), no_index);
    Numbering<Triangle> distinct(joined.triangles.size());
    std::size_t dropped = 0;
    for (const Triangle& triangle : joined.triangles) {
        if (width_of(at_corners(joined.positions, triangle)) < narrowest_triangle) {
            ++dropped;
            continue;
        }
        Triangle turned = triangle;
        std::ranges::rotate(turned, std::ranges::min_element(turned));
        if (distinct.number(turned) == kept.triangles.size()) add_triangle(kept, triangle, joined.positions, numbers);
    }
    if (slivers) *slivers = dropped;
    return kept;
}

std::vector<TriangleMesh> components_of(const TriangleMesh& mesh, std::size_t most) {
    DisjointSets sets(mesh.positions.size());
    for (const Triangle& triangle : mesh.triangles) sets.join(triangle);
    std::vector<Index> component_of(mesh.positions.size(), no_index);
    std::vector<Box> boxes;
    for (const Triangle& triangle : mesh.triangles) {
        Index& component = component_of[sets.find(triangle[0])];
        if (component == no_index) {
            component = static_cast<Index>(boxes.size());
            boxes.emplace_back();
        }
        for (const Index vertex : triangle) boxes[component].add(mesh.positions[vertex]);
    }
    std::vector<std::pair<float, Index>> by_size;
    by_size.reserve(boxes.size());
    for (const Box& box : std::exchange(boxes, {}))
        by_size.emplace_back(-length_squared(box.extent()), static_cast<Index>(by_size.size()));
    const std::size_t apart = std::min(most, by_size.size());
    std::ranges::partial_sort(by_size, by_size.begin() + static_cast<std::ptrdiff_t>(apart));
    std::vector<Index> ranks(by_size.size(), static_cast<Index>(apart));
    for (Index rank = 0; rank < apart; ++rank) ranks[by_size[rank].second] = rank;

    std::vector<TriangleMesh> components(apart + (apart < by_size.size() ? 1 : 0));
    std::vector<Index> numbers(mesh.positions.size(), no_index);
    for (const Triangle& triangle : mesh.triangles)
        add_triangle(components[ranks[component_of[sets.find(triangle[0])]]], triangle, mesh.positions, numbers);
    return components;
}

TriangleMesh reduced(const TriangleMesh& mesh, const DVec3& scale, std::size_t most) {
    if (mesh.triangles.size() <= most) return mesh;
    std::vector<Vec3> placed = mesh.positions;
    for (Vec3& position : placed) position *= Vec3(scale);
    const std::size_t corners = 3 * mesh.triangles.size();
    TriangleMesh fewer = mesh;
    std::size_t kept = meshopt_simplify(fewer.triangles[0].data(), mesh.triangles[0].data(), corners, &placed[0].x,
                                        placed.size(), sizeof(Vec3), 3 * most, 0.02F);
    // Loose pieces cannot collapse any further, so they are clustered.
    if (kept > 3 * most)
        kept = meshopt_simplifySloppy(fewer.triangles[0].data(), mesh.triangles[0].data(), corners, &placed[0].x,
                                      placed.size(), sizeof(Vec3), 3 * most, 1.0F);
    fewer.triangles.resize(kept <= 3 * most ? kept / 3 : 0);
    return clean(fewer);
}

float area_of(const TriangleMesh& mesh) {
    double area = 0;
    for (const Triangle& triangle : mesh.triangles)
        area += glm::length(area_vector(at_corners(mesh.positions, triangle)));
    return static_cast<float>(area);
}

double width_of(const Corners& corners, const DVec3& scale) {
    const DVec3 a = DVec3(corners[0]) * scale;
    const DVec3 b = DVec3(corners[1]) * scale;
    const DVec3 c = DVec3(corners[2]) * scale;
    const double longest = std::max({length_squared(b - a), length_squared(c - b), length_squared(a - c)});
    return longest > 0 ? std::sqrt(length_squared(glm::cross(b - a, c - a)) / longest) : 0;
}

}  // namespace meshsmith::collision
