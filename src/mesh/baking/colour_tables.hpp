#pragma once

#include <optional>

#include "mesh/baking/batch.hpp"

/// Small textures in which a vertex's UV looks up its colour. They suit surfaces that have no maps, and add no
/// vertices.
namespace meshsmith::baking {

inline constexpr std::size_t most_palette_colours = 256;

/// A cell for each colour of a surface whose triangles are each of one colour. Gives nothing if there are too many.
[[nodiscard]] std::optional<BakedLook> as_palette(const Surface& surface);

/// A ramp, if all the colours are mixtures of two or three. UVs then blend across a triangle just as colours do.
[[nodiscard]] std::optional<BakedLook> as_ramp(const Surface& surface);

}  // namespace meshsmith::baking
