#pragma once

#include <string>

#include "mesh/formats/slmesh/asset.hpp"
#include "mesh/model/surface.hpp"
#include "meshsmith/convert.hpp"

/// What a conversion draws, and measures of it that share no code with the simplifier.
namespace meshsmith::testing {

inline constexpr std::size_t high = 0;
inline constexpr std::size_t medium = 1;
inline constexpr std::size_t low = 2;
inline constexpr std::size_t lowest = 3;

/// These throw, with the refusals as the message, if the file is refused.
[[nodiscard]] Conversion converted(ByteView file, const Options& options = {});
[[nodiscard]] slmesh::Asset decoded(ByteView mesh);

[[nodiscard]] std::vector<std::string> codes(const Findings& findings);

/// Each face of each part, in metres and region axes, where the model was authored.
[[nodiscard]] Surfaces drawn_faces(const Conversion& conversion, std::size_t level = high);
[[nodiscard]] Surface drawn(const Conversion& conversion, std::size_t level = high);

/// The size of a pixel where the level first shows, in metres.
[[nodiscard]] float pixel_size(const Conversion& conversion, std::size_t level);

[[nodiscard]] Box bounds(const Surface& surface);
[[nodiscard]] bool near(const Vec3& a, const Vec3& b, float slack = 1e-3F);
[[nodiscard]] bool has_bounds(const Surface& surface, const Vec3& from, const Vec3& to, float slack = 1e-3F);
[[nodiscard]] float area(const Surface& surface);
/// Negative if the surface is inside out.
[[nodiscard]] float signed_volume(const Surface& surface);
/// The least cosine between a vertex normal and the normal of a triangle that uses it.
[[nodiscard]] float worst_normal_agreement(const Surface& surface);
/// Edges that no triangle runs back along. None, if the surface is closed.
[[nodiscard]] std::size_t open_edges(const Surface& surface);
[[nodiscard]] float distance_to(const Surface& surface, const Vec3& point);

/// The area that the surface's front sides cover, seen along -X, within a window in Y and Z.
[[nodiscard]] float covered_area(const Surface& surface, const Vec2& from, const Vec2& to);

}  // namespace meshsmith::testing
