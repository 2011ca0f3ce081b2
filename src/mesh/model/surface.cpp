#include "mesh/model/surface.hpp"

namespace meshsmith {
namespace {

/// Appends an attribute that either surface may lack. `first` and `count` are their numbers of vertices.
template <typename Value>
void append_optional(std::vector<Value>& whole, std::size_t first, const std::vector<Value>& piece, std::size_t count,
                     const Value& absent) {
    if (whole.empty() && piece.empty()) return;
    whole.resize(first, absent);
    whole.insert(whole.end(), piece.begin(), piece.end());
    whole.resize(first + count, absent);
}

/// Copies all but the normal, which a surface may not have yet.
void copy_vertex(const Surface& from, Index vertex, Surface& to) {
    to.positions.push_back(from.positions[vertex]);
    if (!from.uvs.empty()) to.uvs.push_back(from.uvs[vertex]);
    if (!from.influences.empty()) to.influences.push_back(from.influences[vertex]);
    if (!from.colours.empty()) to.colours.push_back(from.colours[vertex]);
    if (!from.second_uvs.empty()) to.second_uvs.push_back(from.second_uvs[vertex]);
}

}  // namespace

SurfaceRefs refs_to(const Surfaces& surfaces) {
    SurfaceRefs refs;
    for (const Surface& surface : surfaces) refs.push_back(&surface);
    return refs;
}

std::size_t triangle_count(const SurfaceRefs& surfaces) {
    std::size_t count = 0;
    for (const Surface* surface : surfaces) count += surface->triangles.size();
    return count;
}

void append(Surface& whole, const Surface& piece) {
    const auto first = static_cast<Index>(whole.positions.size());
    whole.positions.insert(whole.positions.end(), piece.positions.begin(), piece.positions.end());
    whole.normals.insert(whole.normals.end(), piece.normals.begin(), piece.normals.end());
    append_optional(whole.uvs, first, piece.uvs, piece.positions.size(), Vec2(0));
    append_optional(whole.colours, first, piece.colours, piece.positions.size(), Vec4(1));
    append_optional(whole.second_uvs, first, piece.second_uvs, piece.positions.size(), Vec2(0));
    whole.influences.append_range(piece.influences);
    for (const auto& [a, b, c] : piece.triangles) whole.triangles.push_back({first + a, first + b, first + c});
}

Surface flat_shaded(const Surface& surface) {
    Surface flat{.material = surface.material};
    for (const Triangle& triangle : surface.triangles) {
        const auto [a, b, c] = at_corners(surface.positions, triangle);
        // In doubles, so that neither a tiny nor a huge triangle loses its direction.
        const Vec3 normal = unit_or(glm::cross(DVec3(b) - DVec3(a), DVec3(c) - DVec3(a)), DVec3(0, 0, 1));
        const auto first = static_cast<Index>(flat.positions.size());
        flat.triangles.push_back({first, first + 1, first + 2});
        for (const Index vertex : triangle) {
            copy_vertex(surface, vertex, flat);
            flat.normals.push_back(normal);
        }
    }
    return flat;
}

void rebuild_lost_normals(Surface& surface) {
    std::vector<Vec3> sums(surface.positions.size(), Vec3(0));
    for (const Triangle& triangle : surface.triangles)
        for (const Index vertex : triangle) sums[vertex] += area_vector(at_corners(surface.positions, triangle));
    for (std::size_t vertex = 0; vertex < sums.size(); ++vertex)
        if (surface.normals[vertex] == Vec3(0)) surface.normals[vertex] = unit_or(DVec3(sums[vertex]), DVec3(0, 0, 1));
}

Surface extracted(const Surface& surface, std::span<const Triangle> triangles) {
    Surface part{.material = surface.material, .triangles = {triangles.begin(), triangles.end()}};
    std::vector<Index> renumbered(surface.positions.size(), no_index);
    for (Triangle& triangle : part.triangles) {
        for (Index& vertex : triangle) {
            if (renumbered[vertex] == no_index) {
                renumbered[vertex] = static_cast<Index>(part.positions.size());
                copy_vertex(surface, vertex, part);
                part.normals.push_back(surface.normals[vertex]);
            }
            vertex = renumbered[vertex];
        }
    }
    return part;
}

}  // namespace meshsmith
