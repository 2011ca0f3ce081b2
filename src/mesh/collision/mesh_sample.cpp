#include "mesh/collision/mesh_sample.hpp"

#include <algorithm>

#include "mesh/collision/triangles.hpp"

namespace meshsmith::collision {
namespace {

/// A hash of a number to the range from 0 to 1, which spreads any run of numbers evenly.
float scattered(Index number) {
    return static_cast<float>((number + 1) * 2654435769U >> 8) * 0x1p-24F;
}

}  // namespace

MeshSample sample_mesh(const Fragment& fragment) {
    constexpr std::size_t most_triangles = 160;
    constexpr int cells = 8;
    const TriangleMesh& mesh = fragment.mesh;
    const Box box = bounds_of(fragment.hull.vertices);
    const Vec3 cell = glm::max(box.extent(), largest(box.extent()) / 4) / static_cast<float>(cells);
    const float least_length = mesh.triangles.size() <= most_triangles ? 0 : length_squared(cell) / 3;

    MeshSample sample{.dot_spacing = cell};
    std::vector<std::pair<float, Index>> ranked;
    for (Index i = 0; i < mesh.triangles.size(); ++i) {
        const Corners c = at_corners(mesh.positions, mesh.triangles[i]);
        const float area = glm::length(area_vector(c));
        const float length = std::max(length_squared(c[1] - c[0]), length_squared(c[2] - c[0]));
        sample.area += area;
        if (length >= least_length) ranked.emplace_back(-(area + length / 16) * (0.5F + scattered(i)), i);
    }
    if (ranked.size() > most_triangles) {
        std::ranges::nth_element(ranked, ranked.begin() + static_cast<std::ptrdiff_t>(most_triangles));
        ranked.resize(most_triangles);
    }
    std::ranges::sort(ranked);
    std::vector<Index> numbers(mesh.positions.size(), no_index);
    for (const auto& [rank, triangle] : ranked) {
        add_triangle(sample.mesh, mesh.triangles[triangle], mesh.positions, numbers);
        sample.areas.push_back(area_vector(at_corners(mesh.positions, mesh.triangles[triangle])));
    }
    if (ranked.size() == mesh.triangles.size()) return sample;

    // One point from each cell, and the hull's corners before any other.
    std::vector<bool> taken(static_cast<std::size_t>(cells) * cells * cells);
    const auto take = [&](const Vec3& point) {
        const glm::ivec3 at = glm::clamp(glm::ivec3((point - box.low) / cell), 0, cells - 1);
        auto mark = taken[at.x + cells * (at.y + cells * at.z)];
        if (mark) return;
        mark = true;
        sample.dots.push_back(point);
    };
    for (const Vec3& vertex : fragment.hull.vertices) take(vertex);
    for (Index vertex = 0; vertex < numbers.size(); ++vertex)
        if (numbers[vertex] == no_index) take(mesh.positions[vertex]);
    return sample;
}

Halves halves_of(const MeshSample& sample, const Cut& cut) {
    const std::vector<Vec3>& positions = sample.mesh.positions;
    std::vector<float> heights;
    heights.reserve(positions.size());
    for (const Vec3& position : positions) heights.push_back(cut.plane.height_of(position));

    Halves halves;
    for (std::vector<Vec3>& points : halves.points) points.reserve(positions.size() + sample.dots.size());
    std::vector<int> sides(positions.size());  // For each vertex, a bit for each half that it is in.
    for (std::size_t i = 0; i < sample.areas.size(); ++i) {
        const Triangle& triangle = sample.mesh.triangles[i];
        const Side side = side_of(at_corners(heights, triangle), cut.slack,
                                  [&] { return glm::dot(sample.areas[i], cut.plane.normal) > 0; });
        if (side != Side::both) {
            for (const Index vertex : triangle) sides[vertex] |= side == Side::back ? 1 : 2;
            halves.areas[side == Side::back ? 0 : 1] += glm::length(sample.areas[i]);
            continue;
        }
        for (std::size_t k = 0; k < 3; ++k) {
            const Index from = triangle[k];
            const Index to = triangle[(k + 1) % 3];
            sides[from] |= heights[from] < -cut.slack ? 1 : heights[from] > cut.slack ? 2 : 3;
            if (std::min(heights[from], heights[to]) >= -cut.slack || std::max(heights[from], heights[to]) <= cut.slack)
                continue;
            const Vec3 crossing =
                glm::mix(positions[from], positions[to], heights[from] / (heights[from] - heights[to]));
            for (std::vector<Vec3>& points : halves.points) points.push_back(crossing);
        }
    }
    for (std::size_t i = 0; i < positions.size(); ++i)
        for (std::size_t half = 0; half < 2; ++half)
            if (sides[i] >> half & 1) halves.points[half].push_back(positions[i]);
    // The surface goes on between dots. Were the nearest not drawn up to the plane, any cut would seem to open a gap.
    const float near = 0.6F * glm::length(sample.dot_spacing * cut.plane.normal);
    for (const Vec3& dot : sample.dots) {
        const float height = cut.plane.height_of(dot);
        if (std::abs(height) <= cut.slack) continue;
        std::vector<Vec3>& points = halves.points[height > 0 ? 1 : 0];
        points.push_back(dot);
        if (std::abs(height) < near) points.push_back(dot - cut.plane.normal * height);
    }
    return halves;
}

}  // namespace meshsmith::collision
