#include "mesh/parts/patches.hpp"

#include <meshoptimizer.h>

#include "mesh/model/numbering.hpp"

namespace meshsmith::parts {
namespace {

/// The high level with one vertex for each position.
TriangleMesh welded_by_position(const SurfaceRefs& surfaces) {
    Numbering<Vec3> numbering(3 * triangle_count(surfaces));
    TriangleMesh mesh;
    for (const Surface* surface : surfaces) {
        for (const Triangle& triangle : surface->triangles) {
            const auto [a, b, c] = at_corners(surface->positions, triangle);
            mesh.triangles.push_back(
                {numbering.number(a + 0.0F), numbering.number(b + 0.0F), numbering.number(c + 0.0F)});
        }
    }
    mesh.positions = numbering.keys();
    return mesh;
}

std::vector<Index> patch_numbers(const TriangleMesh& mesh, double radius, std::size_t most_triangles) {
    DisjointSets pieces(mesh.positions.size());
    for (const Triangle& triangle : mesh.triangles) pieces.join(triangle);
    std::vector<Index> triangles(mesh.positions.size());
    std::vector<Box> bounds(mesh.positions.size());
    for (const Triangle& triangle : mesh.triangles) ++triangles[pieces.find(triangle[0])];
    for (Index vertex = 0; vertex < mesh.positions.size(); ++vertex)
        bounds[pieces.find(vertex)].add(mesh.positions[vertex]);

    const auto cell = static_cast<float>(radius / 12);
    Numbering<glm::ivec4> patches(mesh.triangles.size());
    std::vector<Index> numbers;
    for (const Triangle& triangle : mesh.triangles) {
        const Index piece = pieces.find(triangle[0]);
        const Corners corners = at_corners(mesh.positions, triangle);
        // The long triangles of a piece form a patch of their own, or they would swell every box.
        const bool stays_whole = triangles[piece] <= most_triangles || largest(bounds[piece].extent()) < 4 * cell ||
                                 longest_edge_squared(corners) > 36 * cell * cell;
        const glm::ivec3 place = stays_whole ? Vec3(1000) : glm::floor(blend(corners, Vec3(1.0F / 3)) / cell);
        numbers.push_back(patches.number({place, static_cast<int>(piece)}));
    }
    return numbers;
}

}  // namespace

void Detail::add(const Detail& other) {
    bounds.add(other.bounds);
    triangles += other.triangles;
    area += other.area;
    for (std::size_t rung = 0; rung < rungs; ++rung) simplified[rung] += other.simplified[rung];
    materials |= other.materials;
}

Patches patches_of(const Model& model, std::size_t most_triangles) {
    const SurfaceRefs surfaces = authored_surfaces(model, 0);
    TriangleMesh mesh = welded_by_position(surfaces);
    Patches patches{.of_triangle = patch_numbers(mesh, radius_of(model.box), most_triangles)};
    patches.details.resize(std::ranges::max(patches.of_triangle) + std::size_t{1});
    std::vector<Index> of_vertex(mesh.positions.size());
    for (std::size_t number = 0; const Surface* surface : surfaces) {
        for (const Triangle& triangle : surface->triangles) {
            const Corners corners = at_corners(surface->positions, triangle);
            Detail& detail = patches.details[patches.of_triangle[number]];
            detail.bounds.add(bounds_of(corners));
            detail.triangles += 1;
            detail.area += glm::length(area_vector(corners));
            detail.materials.set(surface->material % detail.materials.size());
            for (const Index vertex : mesh.triangles[number]) of_vertex[vertex] = patches.of_triangle[number];
            ++number;
        }
    }
    // Each rung simplifies the one before, so that all of them take little longer than the first.
    for (std::size_t rung = 0; rung < Detail::rungs && !mesh.triangles.empty(); ++rung) {
        const double error = std::ldexp(Detail::finest_error * radius_of(model.box), static_cast<int>(rung));
        Index* corners = mesh.triangles[0].data();
        mesh.triangles.resize(
            meshopt_simplify(corners, corners, 3 * mesh.triangles.size(), &mesh.positions[0].x, mesh.positions.size(),
                             sizeof(Vec3), 0, static_cast<float>(error),
                             meshopt_SimplifyErrorAbsolute | meshopt_SimplifyPrune | meshopt_SimplifySparse) /
            3);
        for (const Triangle& triangle : mesh.triangles) patches.details[of_vertex[triangle[0]]].simplified[rung] += 1;
    }
    return patches;
}

}  // namespace meshsmith::parts
