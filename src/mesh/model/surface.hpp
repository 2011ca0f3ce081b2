#pragma once

#include <span>
#include <vector>

#include "mesh/model/geometry.hpp"
#include "mesh/model/skin.hpp"

namespace meshsmith {

/// Triangles of one material. Every index is in range and every value finite.
struct Surface {
    Index material = 0;
    std::vector<Vec3> positions;
    std::vector<Vec3> normals;  ///< One unit vector for each position.
    std::vector<Vec2> uvs;      ///< One for each position, or none. The origin is top left, as in glTF.
    std::vector<Triangle> triangles;
    std::vector<Influences> influences;  ///< One for each position if the model has a skin, and otherwise none.

    // A viewer draws neither of these, so only a surface whose material has yet to be baked has them.
    std::vector<Vec4> colours;     ///< A linear colour for each position, or none.
    std::vector<Vec2> second_uvs;  ///< The UVs of those maps that use another set: one for each position, or none.
};

using Surfaces = std::vector<Surface>;
using SurfaceRefs = std::vector<const Surface*>;

[[nodiscard]] SurfaceRefs refs_to(const Surfaces& surfaces);
[[nodiscard]] std::size_t triangle_count(const SurfaceRefs& surfaces);

/// Appends a surface. If only one of the two has UVs, the other's are (0, 0), as a renderer would take them.
void append(Surface& whole, const Surface& piece);

/// Gives each triangle its own vertices and its own normal. Existing normals are not needed.
[[nodiscard]] Surface flat_shaded(const Surface& surface);

/// Gives each vertex whose normal is zero the mean normal of its triangles.
void rebuild_lost_normals(Surface& surface);

/// Only the given triangles of `surface`, with the vertices they use in order of first use.
[[nodiscard]] Surface extracted(const Surface& surface, std::span<const Triangle> triangles);

}  // namespace meshsmith
