#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

#include <glm/ext/vector_double3.hpp>
#include <glm/ext/vector_float3.hpp>

#include "meshsmith/bytes.hpp"
#include "meshsmith/finding.hpp"

/// The collision source: shapes in a portable form that does not depend on any physics engine.
///
/// Points are in region axes and in the asset's unit box, so one source serves every size: `p` stands
/// at `pose.position + pose.rotation * (p * pose.scale)`. A prim's points can leave the box.
namespace meshsmith {

/// The corners of a convex shape that has volume.
using Hull = std::vector<glm::vec3>;

struct TriangleMesh {
    std::vector<glm::vec3> positions;
    std::vector<std::array<std::uint32_t, 3>> triangles;  ///< Counter-clockwise from the front. Both sides collide.

    bool operator==(const TriangleMesh&) const = default;
};

/// An engine's own shape that may take the place of a lone hull. The numbers are part of the disk cache's keys.
enum class Analytic {
    none = 0,
    box = 1,     ///< The hull is an axis-aligned box.
    sphere = 2,  ///< The ball that fills the unit box. It is exact only while the scale is even.
};

/// The convex hulls of a source. A dynamic body can be made only of these, and never of triangles.
struct ConvexShape {
    Analytic analytic = Analytic::none;
    std::vector<Hull> hulls;  ///< Empty if nothing collides.

    bool operator==(const ConvexShape&) const = default;
};

struct CollisionSource {
    ConvexShape convex;
    TriangleMesh mesh;  ///< If it has triangles, a static body is made of them alone, unless `analytic` is exact.

    bool operator==(const CollisionSource&) const = default;
};

struct CollisionLimits {
    std::uint64_t triangles = 100'000;
    std::uint64_t hulls = 256;
    std::uint64_t hull_vertices = 256;
    std::uint64_t compound_children = 1024;  ///< The most hulls, meshes and analytic shapes in one body.
    std::uint64_t bytes = 256 << 20;         ///< Working memory to prepare one shape, estimated from its counts.
    std::uint64_t milliseconds = 30'000;     ///< The work to prepare one shape, in a typical processor's time.

    bool operator==(const CollisionLimits&) const = default;
};

enum class ShapeKind { none, box, sphere, trimesh, hull, hulls };

[[nodiscard]] std::string_view to_string(ShapeKind kind);

/// These say which kind of shape a static or a dynamic body gets at this scale.
[[nodiscard]] ShapeKind static_kind(const CollisionSource& source, const glm::dvec3& scale);
[[nodiscard]] ShapeKind dynamic_kind(const ConvexShape& shape, const glm::dvec3& scale);

/// Lists every reason why an engine may not be given this source. A source that meshsmith derives has none.
[[nodiscard]] Findings check_collision(const CollisionSource& source, const CollisionLimits& limits = {});

/// Reads and checks a `collision` rendition.
[[nodiscard]] Result<CollisionSource> read_collision(ByteView glb, const CollisionLimits& limits = {});

}  // namespace meshsmith
