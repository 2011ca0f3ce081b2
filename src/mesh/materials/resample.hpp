#pragma once

#include "mesh/model/material.hpp"
#include "mesh/model/picture.hpp"

namespace meshsmith::materials {

/// Converts between 8-bit values and linear light, by table.
class Transfer {
public:
    [[nodiscard]] static const Transfer& srgb();
    [[nodiscard]] static const Transfer& linear();

    [[nodiscard]] float decode(std::uint8_t value) const { return to_linear_[value]; }
    [[nodiscard]] Vec3 decode(const Texel& texel) const {
        return {decode(texel[0]), decode(texel[1]), decode(texel[2])};
    }

    /// Clamps to the range from 0 to 1.
    [[nodiscard]] std::uint8_t encode(float value) const {
        return from_linear_[static_cast<std::size_t>(std::clamp(value, 0.0F, 1.0F) * steps)];
    }
    [[nodiscard]] Texel encode(const Vec3& colour, std::uint8_t alpha) const {
        return {encode(colour.x), encode(colour.y), encode(colour.z), alpha};
    }

private:
    static constexpr std::size_t steps = 255 * 64;

    explicit Transfer(bool is_srgb);

    std::array<float, 256> to_linear_{};
    std::array<std::uint8_t, steps + 1> from_linear_{};
};

[[nodiscard]] inline Vec2 texels_of(PixelSize size) {
    return {size.width, size.height};
}

/// A point of the unit square from Roberts's low-discrepancy sequence, which cannot fall into step with a pattern.
[[nodiscard]] inline DVec2 scattered(std::size_t index) {
    return glm::fract(DVec2(0.7548776662466927, 0.5698402909980532) * static_cast<double>(index));
}

/// The power of two that is nearest by ratio.
[[nodiscard]] std::uint32_t nearest_power_of_two(std::uint32_t side);

/// Which of `count` texels in a row or a column is drawn at `index`, which may lie outside them.
[[nodiscard]] std::uint32_t wrapped(std::int64_t index, std::int64_t count, Wrap wrap);

/// A rectangle of the plane that an image covers by wrapping. The image itself is the unit square.
struct Window {
    Vec2 low{0};
    Vec2 span{1};

    bool operator==(const Window&) const = default;
};

struct Resampling {
    const Transfer* transfer = &Transfer::linear();  ///< Applies to red, green and blue, but not alpha.
    bool alpha_is_coverage = false;  ///< If set, the colour of transparent texels has no say in the result.
    std::array<Wrap, 2> wrap{};
    bool blocky = false;
    Window window;  ///< What the result shows.
};

/// Resizes a picture, filtering in linear light. If it is already the right size, only transparent texels change.
[[nodiscard]] Picture resampled(Picture source, PixelSize size, const Resampling& how);

}  // namespace meshsmith::materials
