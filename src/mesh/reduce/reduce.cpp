#include "mesh/reduce/reduce.hpp"

#include <meshoptimizer.h>

#include "mesh/model/numbering.hpp"

namespace meshsmith::reduce {
namespace {

struct Vertex {
    Vec3 position;
    // The simplifier reads these three as one list of attributes.
    Vec3 normal;
    Vec2 uv;
    Vec3 colour;
    Index surface;
};

constexpr auto attribute_weights = std::to_array<float>({0.2F, 0.2F, 0.2F, 0.5F, 0.5F, 0.5F, 0.5F, 0.5F});

/// All the surfaces as one mesh, in which equal vertices are joined.
struct Welded {
    std::vector<Vertex> vertices;
    std::vector<Index> sources;  ///< Each vertex's index in its own surface.
    std::vector<Index> corners;
    std::vector<Index> next_at_position;  ///< The vertices at one position form a ring.
};

Welded weld(const SurfaceRefs& surfaces) {
    std::size_t count = 0;
    Box bounds;
    for (const Surface* surface : surfaces) {
        count += surface->positions.size();
        bounds.add(bounds_of(surface->positions));
    }
    // The two sides of a seam often differ in their last digit. Adding zero makes -0 into 0.
    const float step = std::max(largest(bounds.extent()), 1e-20F) / (1 << 18);
    const auto rounded_position = [&](const Vec3& position) { return glm::round(position / step) * step + 0.0F; };
    Numbering<Vertex> numbering(count);
    Welded mesh;
    for (Index number = 0; number < surfaces.size(); ++number) {
        const Surface& surface = *surfaces[number];
        std::vector<Index> welded(surface.positions.size());
        for (Index i = 0; i < welded.size(); ++i) {
            welded[i] = numbering.number({.position = rounded_position(surface.positions[i]),
                                          .normal = surface.normals.empty() ? Vec3(0) : surface.normals[i],
                                          .uv = surface.uvs.empty() ? Vec2(0) : surface.uvs[i],
                                          .colour = surface.colours.empty() ? Vec3(0) : Vec3(surface.colours[i]),
                                          .surface = number});
            if (welded[i] == mesh.sources.size()) mesh.sources.push_back(i);
        }
        for (const Triangle& triangle : surface.triangles) mesh.corners.append_range(at_corners(welded, triangle));
    }
    mesh.vertices = numbering.keys();

    mesh.next_at_position.resize(mesh.vertices.size());
    meshopt_generatePositionRemap(mesh.next_at_position.data(), &mesh.vertices[0].position.x, mesh.vertices.size(),
                                  sizeof(Vertex));
    for (Index vertex = 0; vertex < mesh.vertices.size(); ++vertex)
        if (const Index first = mesh.next_at_position[vertex]; first != vertex)
            mesh.next_at_position[vertex] = std::exchange(mesh.next_at_position[first], vertex);
    return mesh;
}

/// Hard edges may go, but the seams of textures and the borders between surfaces must keep their course.
std::vector<unsigned char> protected_seams(const Welded& mesh) {
    std::vector<unsigned char> flags(mesh.vertices.size());
    for (Index vertex = 0; vertex < flags.size(); ++vertex) {
        const Vertex& own = mesh.vertices[vertex];
        const Vertex& next = mesh.vertices[mesh.next_at_position[vertex]];
        if (own.surface != next.surface || own.uv != next.uv) flags[vertex] = meshopt_SimplifyVertex_Protect;
    }
    return flags;
}

/// Each method is rougher than the last, and is tried only if that cannot reach the count.
std::vector<Index> simplified(const Welded& mesh, std::size_t most_corners) {
    const float* positions = &mesh.vertices[0].position.x;
    std::vector<Index> corners = mesh.corners;
    const auto keep_if_any = [&](const auto& simplify) {
        if (corners.size() <= most_corners) return;
        std::vector<Index> fewer(corners.size());
        fewer.resize(simplify(fewer.data()));
        if (!fewer.empty()) corners = std::move(fewer);
    };
    const auto collapse = [&](const unsigned char* flags, unsigned options, float most_error) {
        keep_if_any([&](Index* fewer) {
            return meshopt_simplifyWithAttributes(
                fewer, corners.data(), corners.size(), positions, mesh.vertices.size(), sizeof(Vertex),
                &mesh.vertices[0].normal.x, sizeof(Vertex), attribute_weights.data(), attribute_weights.size(), flags,
                most_corners, most_error, meshopt_SimplifyPermissive | options, nullptr);
        });
    };
    const std::vector<unsigned char> seams = protected_seams(mesh);
    collapse(seams.data(), 0, 0.05F);
    collapse(seams.data(), meshopt_SimplifyPrune, 0.1F);
    collapse(nullptr, 0, 1.0F);
    keep_if_any([&](Index* fewer) {
        return meshopt_simplifySloppy(fewer, corners.data(), corners.size(), positions, mesh.vertices.size(),
                                      sizeof(Vertex), nullptr, most_corners, 1.0F, nullptr);
    });
    corners.resize(std::min(corners.size(), most_corners));
    return corners;
}

/// The vertex of a surface that is at the same position as another vertex, or `no_index` if it has none there.
Index twin_in(const Welded& mesh, Index vertex, Index surface) {
    constexpr int most_tried = 64;
    for (int tried = 0; tried < most_tried; ++tried, vertex = mesh.next_at_position[vertex])
        if (mesh.vertices[vertex].surface == surface) return mesh.sources[vertex];
    return no_index;
}

}  // namespace

std::vector<std::vector<Triangle>> fewer_triangles(const SurfaceRefs& surfaces, std::size_t most) {
    std::vector<std::vector<Triangle>> kept(surfaces.size());
    if (triangle_count(surfaces) == 0) return kept;
    const Welded mesh = weld(surfaces);
    const std::vector<Index> corners = simplified(mesh, 3 * std::max<std::size_t>(most, 1));
    for (std::size_t first = 0; first < corners.size(); first += 3) {
        // Near a border, a triangle can be left with the vertex of the surface on the other side.
        for (std::size_t lead = first; lead < first + 3; ++lead) {
            const Index surface = mesh.vertices[corners[lead]].surface;
            const Triangle triangle{twin_in(mesh, corners[first], surface), twin_in(mesh, corners[first + 1], surface),
                                    twin_in(mesh, corners[first + 2], surface)};
            if (std::ranges::contains(triangle, no_index)) continue;
            kept[surface].push_back(triangle);
            break;
        }
    }
    if (std::ranges::all_of(kept, &std::vector<Triangle>::empty)) {
        const Index surface = mesh.vertices[mesh.corners.front()].surface;
        kept[surface] = {surfaces[surface]->triangles.front()};
    }
    return kept;
}

void reduce_to(Model& model, std::size_t most) {
    for (std::size_t level = 0; level < level_count; ++level) {
        const SurfaceRefs surfaces = authored_surfaces(model, level);
        if (triangle_count(surfaces) <= most) continue;
        const std::vector<std::vector<Triangle>> kept = fewer_triangles(surfaces, most);
        auto next = kept.begin();
        for (LodGroup& group : model.groups) {
            for (Surface& surface : group.levels[level]) surface = extracted(surface, *next++);
            std::erase_if(group.levels[level], [](const Surface& surface) { return surface.triangles.empty(); });
        }
    }
}

}  // namespace meshsmith::reduce
