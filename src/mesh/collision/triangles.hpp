#pragma once

#include "mesh/model/geometry.hpp"
#include "meshsmith/collision.hpp"

/// Triangle meshes for static bodies, in the unit box.
namespace meshsmith::collision {

/// One step of a Second Life mesh's 16 bits. A narrower triangle is a sliver.
inline constexpr double narrowest_triangle = 1.0 / 65535;

/// How far a point may be from the centre, in unit boxes. The most sheared and skewed prim reaches about two.
inline constexpr float farthest_point = 16;

void append(TriangleMesh& whole, const TriangleMesh& piece);

/// Copies a triangle from another mesh. `numbers` has the new index of each of its positions, or `no_index` as yet.
void add_triangle(TriangleMesh& mesh, const Triangle& triangle, const std::vector<Vec3>& positions,
                  std::vector<Index>& numbers);

/// Rounds positions to a Second Life mesh's steps, and joins those that are then equal.
[[nodiscard]] TriangleMesh welded(const TriangleMesh& mesh);

/// The mesh welded, without slivers, repeated triangles or unused positions. `slivers` is set to the number dropped.
[[nodiscard]] TriangleMesh clean(const TriangleMesh& mesh, std::size_t* slivers = nullptr);

/// A mesh's connected pieces, each by itself and largest first, except that all past the first `most` come last as one.
[[nodiscard]] std::vector<TriangleMesh> components_of(const TriangleMesh& mesh,
                                                      std::size_t most = std::numeric_limits<std::size_t>::max());

/// Simplifies a clean mesh to at most `most` triangles, measuring the error at `scale`. The result is clean too.
[[nodiscard]] TriangleMesh reduced(const TriangleMesh& mesh, const DVec3& scale, std::size_t most);

[[nodiscard]] float area_of(const TriangleMesh& mesh);

/// A triangle's least height.
[[nodiscard]] double width_of(const Corners& corners, const DVec3& scale = DVec3(1));

}  // namespace meshsmith::collision
