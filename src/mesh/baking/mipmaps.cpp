#include "mesh/baking/mipmaps.hpp"

namespace meshsmith::baking {

Vec4 fetch(const Picture& picture, const DVec2& uv, const materials::Resampling& how) {
    constexpr double farthest = 1e12;
    const DVec2 at = glm::clamp(uv * DVec2(materials::texels_of(picture.size)) - 0.5, -farthest, farthest);
    const DVec2 before = glm::floor(at);
    const Vec2 along = how.blocky ? glm::round(at - before) : at - before;
    const auto index_of = [&](int axis, std::int64_t count, int step) -> std::size_t {
        const std::int64_t index = static_cast<std::int64_t>(before[axis]) + step;
        return index >= 0 && index < count ? index : materials::wrapped(index, count, how.wrap[axis]);
    };
    const std::array columns{index_of(0, picture.size.width, 0), index_of(0, picture.size.width, 1)};
    const auto value_of = [&](const Texel& texel) {
        return Vec4(how.transfer->decode(texel), static_cast<float>(texel[3]) * (1.0F / 255));
    };
    const auto in_row = [&](int step) {
        const Texel* row = &picture.texels[index_of(1, picture.size.height, step) * picture.size.width];
        return glm::mix(value_of(row[columns[0]]), value_of(row[columns[1]]), along.x);
    };
    return glm::mix(in_row(0), in_row(1), along.y);
}

Mipmaps::Mipmaps(Picture picture, const materials::Resampling& how) : how_(how) {
    levels_.push_back(std::move(picture));
}

std::size_t Mipmaps::level_for(double texels) {
    // Bilinear filtering already averages about four texels.
    std::size_t level = 0;
    while (texels > 3 && levels_[level].size.area() > 1) {
        texels /= 4;
        const auto [width, height] = levels_[level].size;
        if (++level == levels_.size())
            levels_.push_back(
                materials::resampled(levels_.back(), {.width = (width + 1) / 2, .height = (height + 1) / 2}, how_));
    }
    return level;
}

}  // namespace meshsmith::baking
