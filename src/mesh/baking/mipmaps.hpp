#pragma once

#include "mesh/materials/resample.hpp"

namespace meshsmith::baking {

[[nodiscard]] inline Texel encoded(const Vec4& value, const materials::Transfer& transfer) {
    return transfer.encode(Vec3(value), materials::Transfer::linear().encode(value.a));
}

/// The linear value that a sampler fetches from a picture.
[[nodiscard]] Vec4 fetch(const Picture& picture, const DVec2& uv, const materials::Resampling& how);

/// A picture and its halvings, which are made when they are first needed.
class Mipmaps {
public:
    Mipmaps(Picture picture, const materials::Resampling& how);

    [[nodiscard]] PixelSize size() const { return levels_.front().size; }

    /// The level for fetches that each stand for this many texels of the whole picture.
    [[nodiscard]] std::size_t level_for(double texels);

    [[nodiscard]] Vec4 at(const DVec2& uv, std::size_t level) const { return fetch(levels_[level], uv, how_); }

private:
    std::vector<Picture> levels_;
    materials::Resampling how_;
};

}  // namespace meshsmith::baking
