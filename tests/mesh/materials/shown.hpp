#pragma once

#include <functional>
#include <optional>

#include "mesh/model/surface.hpp"
#include "support/pictures.hpp"

/// What a conversion shows at points of its surface, to compare with what a fixture's formula says.
namespace meshsmith::testing {

/// With these options, every face and texture is one of the source's materials.
inline const Options surfaces_only{.lod_pixels = 2};

/// Adds a surface with its colours and second UVs, and returns its node.
std::size_t add_whole(GlbBuilder& builder, const Surface& surface, std::string_view name = "", Json material = {});

/// A linear colour as 8-bit sRGB levels.
[[nodiscard]] Vec4 srgb_levels(const Vec4& linear);

/// The share of a level's area on which a map differs from `expected` by over `slack` levels in some channel.
/// `expected` is given a position in glTF's axes. It returns nothing where the fixture is too near an edge to tell,
/// and may give -1 for a channel that does not matter. The base colour includes its factor.
[[nodiscard]] float wrong_share(const Conversion& conversion, std::string_view map,
                                const std::function<std::optional<Vec4>(Vec3)>& expected, float slack = 10,
                                std::size_t level = 0);

[[nodiscard]] std::ptrdiff_t texture_count(const Conversion& conversion);

}  // namespace meshsmith::testing
