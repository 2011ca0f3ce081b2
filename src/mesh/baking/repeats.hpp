#pragma once

#include <optional>

#include "mesh/baking/batch.hpp"

/// Moving UVs by whole repeats, which leaves the look of repeating maps unchanged.
namespace meshsmith::baking {

/// For each axis of UV space, a step that moves none of the maps on the surface, if there is one.
[[nodiscard]] std::optional<Vec2> period_of(std::span<const Map> maps);

/// Moves a surface's UV islands by whole periods until none lies on another. Gives nothing if they would then span too
/// many periods to be stored precisely.
[[nodiscard]] std::optional<CornerUvs> separated_islands(const Surface& surface, const Vec2& period);

/// Brings the UVs of a material's surfaces within the range in which a viewer's 16 bits place a texel, where that
/// costs few vertices.
void narrow_uv_range(std::span<Surface* const> surfaces, const Material& material);

}  // namespace meshsmith::baking
