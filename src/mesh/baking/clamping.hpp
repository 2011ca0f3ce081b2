#pragma once

#include "mesh/model/model.hpp"

namespace meshsmith::baking {

/// A clamped map is usually padded. Where a material's surfaces reach so far past it, as round a decal, that padding
/// would cost the image its detail, this cuts their triangles just outside the image and clamps their UVs instead.
void clamp_far_uvs(std::span<Surface* const> surfaces, const Material& material, std::span<const Image> images,
                   std::uint32_t longest_side);

}  // namespace meshsmith::baking
