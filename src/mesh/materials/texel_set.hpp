#pragma once

#include "mesh/model/material.hpp"
#include "mesh/model/picture.hpp"
#include "mesh/model/surface.hpp"

namespace meshsmith::materials {

/// Some of an image's texels, as one bit for each. Sets that are combined must be of one size.
class TexelSet {
public:
    explicit TexelSet(PixelSize size);

    /// The texels whose alpha is from `least` to `most`.
    [[nodiscard]] static TexelSet with_alpha(const Picture& picture, int least, int most);

    /// The texels that the surfaces' triangles draw. Its time does not grow with how much they overlap.
    [[nodiscard]] static TexelSet under(const SurfaceRefs& surfaces, const Map& map, PixelSize size);

    /// The texels that are no more than `radius` from one of these along each axis.
    [[nodiscard]] TexelSet dilated(std::uint32_t radius) const;

    /// Removes the texels that are in both of the others.
    void remove_common(const TexelSet& one, const TexelSet& other);

    [[nodiscard]] std::size_t count_common(const TexelSet& other) const;

private:
    void add_run(std::size_t row, std::size_t first, std::size_t last);
    void add_wrapped_run(std::int64_t row, std::int64_t first, std::int64_t last, const std::array<Wrap, 2>& wrap);
    void add_triangle(std::array<DVec2, 3> corners, const std::array<Wrap, 2>& wrap, std::int64_t stride,
                      std::int64_t phase);

    PixelSize size_;
    std::size_t row_words_;
    std::vector<std::uint64_t> words_;
};

}  // namespace meshsmith::materials
