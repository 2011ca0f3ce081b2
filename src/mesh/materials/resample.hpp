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

/// Which of `count` texels in a row or a column is drawn at `index`, which may lie outside them.
[[nodiscard]] std::uint32_t wrapped(std::int64_t index, std::int64_t count, Wrap wrap);

struct Resampling {
    const Transfer* transfer = &Transfer::linear();  ///< Applies to red, green and blue, but not alpha.
    bool alpha_is_coverage = false;  ///< If set, the colour of transparent texels has no say in the result.
    std::array<Wrap, 2> wrap{};
    bool blocky = false;
};

/// Resizes a picture, filtering in linear light. If it is already the right size, only transparent texels change.
[[nodiscard]] Picture resampled(Picture source, PixelSize size, const Resampling& how);

}  // namespace meshsmith::materials
