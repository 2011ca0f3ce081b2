#pragma once

#include <memory>

#include "mesh/model/material.hpp"
#include "mesh/model/picture.hpp"

/// A small rasteriser that draws surfaces as a viewer does. The same input always gives the same picture.
namespace meshsmith::render {

/// Averages each two by two texels, as a graphics card makes a mipmap. Sides must be powers of two.
[[nodiscard]] Picture halved(const Picture& picture);

/// A repeating texture with its mipmaps. Its sides must be powers of two.
class Mipmaps {
public:
    explicit Mipmaps(Picture picture);

    /// The level to read where one pixel covers this share of the texture.
    [[nodiscard]] const Picture& level_for(float uv_area) const;
    [[nodiscard]] const Picture& full_size() const { return levels_.front(); }

private:
    std::vector<Picture> levels_;
};

/// The picture's four channels at a UV, filtered bilinearly, from 0 to 1.
[[nodiscard]] Vec4 sample(const Picture& picture, const Vec2& uv);

/// A material that a viewer can draw, with its textures. The material's maps index `textures`.
struct Paint {
    Material material;
    std::vector<std::shared_ptr<const Mipmaps>> textures;
};

/// Applies a gamma of 2, which is quick, and near enough to sRGB for colours that are only compared or averaged.
[[nodiscard]] inline Vec3 encoded(const Vec3& linear) {
    return {std::sqrt(linear.x), std::sqrt(linear.y), std::sqrt(linear.z)};
}

/// Turns sRGB from 0 to 1 into linear light, by table.
[[nodiscard]] Vec3 decoded_srgb(const Vec3& colour);

}  // namespace meshsmith::render
