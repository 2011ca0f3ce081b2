#pragma once

#include <optional>

#include "mesh/baking/charts.hpp"

namespace meshsmith::baking {

/// A layout in which every triangle has a place of its own.
struct Atlas {
    CornerUvs uvs;
    PixelSize size;
};

/// Packs a surface's charts into the smallest texture that gives each triangle about the `texels` that it asks for,
/// or else into the largest allowed. Gives nothing if there are too many charts for that.
[[nodiscard]] std::optional<Atlas> packed_atlas(const Surface& surface, std::span<const Chart> charts,
                                                std::span<const double> texels, std::uint32_t longest_side);

}  // namespace meshsmith::baking
