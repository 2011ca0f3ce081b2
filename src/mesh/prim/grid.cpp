#include "mesh/prim/grid.hpp"

#include "mesh/model/numbering.hpp"

namespace meshsmith::prim {
namespace {

/// A row or a column of vertices.
struct Border {
    Index first = 0;
    Index stride = 0;
    Index count = 0;

    [[nodiscard]] Index operator[](Index i) const { return first + i * stride; }
};

void join_if_they_meet(const Grid& grid, const Border& one, const Border& other, DisjointSets& shared) {
    for (Index i = 0; i < one.count; ++i)
        if (length_squared(grid.positions[one[i]] - grid.positions[other[i]]) > 1e-12F) return;
    for (Index i = 0; i < one.count; ++i) shared.join(one[i], other[i]);
}

DisjointSets vertices_sharing_normals(const Grid& grid, Index rows) {
    const Border bottom{.first = 0, .stride = 1, .count = grid.columns};
    const Border top{.first = (rows - 1) * grid.columns, .stride = 1, .count = grid.columns};
    const Border left{.first = 0, .stride = grid.columns, .count = rows};
    const Border right{.first = grid.columns - 1, .stride = grid.columns, .count = rows};
    DisjointSets shared(grid.positions.size());
    join_if_they_meet(grid, bottom, top, shared);
    join_if_they_meet(grid, left, right, shared);
    if (grid.has_poles)
        for (const Border& border : {bottom, top, left, right})
            join_if_they_meet(grid, border, {.first = border.first, .stride = 0}, shared);
    return shared;
}

}  // namespace

Surface surface_of(Grid grid) {
    const auto rows = static_cast<Index>(grid.positions.size() / grid.columns);
    DisjointSets shared = vertices_sharing_normals(grid, rows);
    Surface surface{.positions = std::move(grid.positions), .uvs = std::move(grid.uvs)};
    std::vector<DVec3> sums(surface.positions.size(), DVec3(0));
    for (Index row = 0; row + 1 < rows; ++row) {
        for (Index column = 0; column + 1 < grid.columns; ++column) {
            const Index low = row * grid.columns + column;
            const Index high = low + grid.columns;
            surface.triangles.push_back({low, high + 1, high});
            surface.triangles.push_back({low, low + 1, high + 1});
            // By quads, since a sum over triangles would lean along the folds.
            const DVec3 normal = unit_or(glm::cross(DVec3(surface.positions[high + 1] - surface.positions[low]),
                                                    DVec3(surface.positions[high] - surface.positions[low + 1])),
                                         DVec3(0));
            for (const Index vertex : {low, low + 1, high, high + 1}) sums[shared.find(vertex)] += normal;
        }
    }
    for (Index vertex = 0; vertex < sums.size(); ++vertex)
        surface.normals.emplace_back(unit_or(sums[shared.find(vertex)], DVec3(0)));
    rebuild_lost_normals(surface);
    return without_empty_triangles(std::move(surface));
}

Surface without_empty_triangles(Surface surface) {
    std::erase_if(surface.triangles, [&](const Triangle& triangle) {
        return length_squared(area_vector(at_corners(surface.positions, triangle))) < 1e-26F;
    });
    return extracted(surface, surface.triangles);
}

}  // namespace meshsmith::prim
