#include "import/reader/sources/rasters.hpp"

#include "base/text.hpp"

namespace meshsmith::import {

std::optional<std::string> size_fault(std::int64_t width, std::int64_t height) {
    constexpr std::int64_t longest_side = 16'384;
    if (width <= 0 || height <= 0) return "its header is damaged";
    if (std::max(width, height) <= longest_side) return std::nullopt;
    return concat("it is ", width, " by ", height, " pixels, and the most is ", grouped(longest_side), " a side");
}

void ignore_blank_alpha(Picture& picture) {
    if (std::ranges::any_of(picture.texels, [](const Texel& texel) { return texel[3] != 0; })) return;
    for (Texel& texel : picture.texels) texel[3] = 255;
}

void flip_rows(Picture& picture) {
    const auto [width, height] = picture.size;
    const auto row = [&](std::size_t y) { return picture.texels.data() + y * width; };
    for (std::size_t y = 0; y < height / 2; ++y) std::swap_ranges(row(y), row(y + 1), row(height - 1 - y));
}

}  // namespace meshsmith::import
