#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "meshsmith/bytes.hpp"

namespace meshsmith {

struct PixelSize {
    std::uint32_t width = 0;
    std::uint32_t height = 0;

    [[nodiscard]] std::size_t area() const { return std::size_t{width} * height; }
    bool operator==(const PixelSize&) const = default;
};

/// Red, green, blue and alpha, which is not premultiplied.
using Texel = std::array<std::uint8_t, 4>;

/// Decoded pixels, top row first.
struct Picture {
    PixelSize size;
    std::vector<Texel> texels;
};

[[nodiscard]] inline Picture filled_picture(PixelSize size, Texel texel) {
    return {.size = size, .texels = std::vector(size.area(), texel)};
}

[[nodiscard]] inline bool uses_alpha(const Picture& picture) {
    return std::ranges::any_of(picture.texels, [](const Texel& texel) { return texel[3] != 255; });
}

/// A PNG or JPEG file that has not been decoded, or a picture that has been baked.
struct Image {
    std::string where;
    PixelSize size;
    ByteView file;                         ///< The bytes belong to whatever made the model.
    std::shared_ptr<const Picture> baked;  ///< The pixels of an image that meshsmith has made, which has no file.
};

}  // namespace meshsmith
