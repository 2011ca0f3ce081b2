#pragma once

#include "mesh/lod/mesh.hpp"
#include "mesh/model/surface.hpp"

namespace meshsmith::lod {

/// A position with a material and a UV. Normals play no part: a flat-shaded model would have a
/// seam on every edge, and nothing could be collapsed.
struct Wedge {
    Index vertex = 0;
    Index material = 0;
    Vec2 uv{0};
};

/// A whole model as one surface, in a form light enough for millions of triangles.
struct Welded {
    std::vector<Vec3> positions;         ///< In model radii.
    std::vector<Influences> influences;  ///< One for each position, or none without a skin.
    std::vector<bool> pinned;            ///< One for each position.
    std::vector<Wedge> wedges;
    std::vector<Triangle> triangles;  ///< Each is three indices into `wedges`, on three different vertices.

    // The source's normals, as a list for each wedge.
    std::vector<Index> first_normals;
    std::vector<Index> next_normals;
    std::vector<Vec3> normals;

    [[nodiscard]] Triangle vertices_of(const Triangle& triangle) const {
        return {wedges[triangle[0]].vertex, wedges[triangle[1]].vertex, wedges[triangle[2]].vertex};
    }
};

/// Joins vertices at the same place, unless they are weighted differently and so only touch.
/// Only a model without a skin may have pinned points.
[[nodiscard]] Welded weld(const SurfaceRefs& surfaces, std::span<const Vec3> pinned, double radius);

/// Makes the simplifier's mesh, as yet without samples or histories. A repeated triangle is kept once.
[[nodiscard]] Mesh to_mesh(const Welded& welded);

}  // namespace meshsmith::lod
