#include "import/reader/materials/pictures.hpp"

#include <set>

#include "mesh/materials/resample.hpp"

namespace meshsmith::import {
namespace {

constexpr Texel white{255, 255, 255, 255};

int brightness(const Texel& texel) {
    return (texel[0] + texel[1] + texel[2]) / 3;
}

/// The picture repeats.
const Texel& texel_at(const Picture& picture, std::int64_t x, std::int64_t y) {
    const std::int64_t width = picture.size.width;
    const std::int64_t height = picture.size.height;
    return picture.texels[(y + 2 * height) % height * width + (x + 2 * width) % width];
}

AlphaMode alpha_mode_of(const Picture& picture) {
    constexpr int slack = 8;
    const auto is_partial = [](const Texel& texel) { return texel[3] > slack && texel[3] < 255 - slack; };
    std::size_t clear = 0;
    std::size_t partial = 0;
    std::size_t far_from_an_edge = 0;
    for (std::int64_t y = 0; y < picture.size.height; ++y) {
        for (std::int64_t x = 0; x < picture.size.width; ++x) {
            const Texel& texel = picture.texels[y * picture.size.width + x];
            if (texel[3] <= slack) ++clear;
            if (!is_partial(texel)) continue;
            ++partial;
            if (is_partial(texel_at(picture, x - 2, y)) && is_partial(texel_at(picture, x + 2, y)) &&
                is_partial(texel_at(picture, x, y - 2)) && is_partial(texel_at(picture, x, y + 2)))
                ++far_from_an_edge;
        }
    }
    // Writers that have no use for alpha leave it at zero, and nobody ships a picture that cannot be seen.
    if (clear + partial == 0 || clear == picture.size.area()) return AlphaMode::opaque;
    return partial > clear / 4 || far_from_an_edge > picture.size.area() / 200 ? AlphaMode::blend : AlphaMode::mask;
}

bool is_pixel_art(const Picture& picture) {
    constexpr std::size_t most_texels = 128 * 128;
    constexpr std::size_t most_colours = 256;
    if (picture.size.area() > most_texels || std::set(std::from_range, picture.texels).size() > most_colours)
        return false;
    // A gradient has few colours too, but they change a little at a time.
    constexpr int visible_step = 8;
    std::size_t changes = 0;
    std::size_t steps = 0;
    for (std::size_t i = 0; i < picture.texels.size(); ++i) {
        const bool ends_row = (i + 1) % picture.size.width == 0;
        for (const std::size_t next : {ends_row ? i : i + 1, i + picture.size.width}) {
            if (next >= picture.texels.size() || picture.texels[i] == picture.texels[next]) continue;
            ++changes;
            const auto change = [&](int channel) {
                return std::abs(picture.texels[i][channel] - picture.texels[next][channel]);
            };
            if (std::max({change(0), change(1), change(2), change(3)}) >= visible_step) ++steps;
        }
    }
    return 2 * steps > changes;
}

/// Both at the size of the larger, with white for one that is absent.
std::pair<Picture, Picture> at_one_size(std::optional<Picture> first, std::optional<Picture> second,
                                        const materials::Resampling& how_first) {
    const PixelSize one = first ? first->size : PixelSize{};
    const PixelSize other = second ? second->size : PixelSize{};
    const PixelSize size = one.area() >= other.area() ? one : other;
    const auto fitted = [&](std::optional<Picture>& picture, const materials::Resampling& how) {
        if (!picture) return filled_picture(size, white);
        return picture->size == size ? std::move(*picture) : materials::resampled(std::move(*picture), size, how);
    };
    return {fitted(first, how_first), fitted(second, {})};
}

}  // namespace

ImageTraits traits_of(const Picture& picture) {
    std::size_t coloured = 0;
    std::size_t solid = 0;
    std::int64_t excess_blue = 0;
    for (const Texel& texel : picture.texels) {
        // JPEG leaves a grey picture slightly off.
        if (std::max(std::abs(texel[0] - texel[1]), std::abs(texel[2] - texel[1])) > 8) ++coloured;
        if (texel[3] >= 250) ++solid;
        excess_blue += texel[2] - std::max(texel[0], texel[1]);
    }
    return {.alpha = alpha_mode_of(picture),
            .has_solid_parts = solid > picture.size.area() / 100,
            .is_pixel_art = is_pixel_art(picture),
            .is_grey = coloured <= picture.size.area() / 100,
            .is_bluish = excess_blue > 40 * std::ssize(picture.texels)};
}

Picture with_opacity(std::optional<Picture> colour, Picture opacity) {
    const bool has_alpha = alpha_mode_of(opacity) != AlphaMode::opaque;
    auto [result, cover] =
        at_one_size(std::move(colour), std::move(opacity), {.transfer = &materials::Transfer::srgb()});
    for (std::size_t i = 0; i < result.texels.size(); ++i)
        result.texels[i][3] = has_alpha ? cover.texels[i][3] : static_cast<std::uint8_t>(brightness(cover.texels[i]));
    return std::move(result);
}

Picture packed_metal_rough(std::optional<Picture> metallic, std::optional<Picture> roughness, bool is_gloss) {
    const bool inverts = is_gloss && roughness;
    auto [result, rough] = at_one_size(std::move(metallic), std::move(roughness), {});
    for (std::size_t i = 0; i < result.texels.size(); ++i) {
        const std::uint8_t green = rough.texels[i][1];
        result.texels[i] = {255, inverts ? static_cast<std::uint8_t>(255 - green) : green, result.texels[i][0], 255};
    }
    return std::move(result);
}

Picture normals_from_heights(const Picture& heights) {
    const float slope_per_step = static_cast<float>(heights.size.width) / 100 / 255 / 2;
    const auto height = [&](std::int64_t x, std::int64_t y) { return brightness(texel_at(heights, x, y)); };
    Picture normals{.size = heights.size};
    normals.texels.reserve(heights.texels.size());
    for (std::int64_t y = 0; y < heights.size.height; ++y) {
        for (std::int64_t x = 0; x < heights.size.width; ++x) {
            // Green points up the picture, and rows go down it.
            const Vec2 fall(height(x - 1, y) - height(x + 1, y), height(x, y + 1) - height(x, y - 1));
            const Vec3 normal = glm::normalize(Vec3(fall * slope_per_step, 1));
            normals.texels.push_back(materials::Transfer::linear().encode(normal * 0.5F + 0.5F, 255));
        }
    }
    return normals;
}

}  // namespace meshsmith::import
