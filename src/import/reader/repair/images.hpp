#pragma once

#include "import/reader/repair/asset.hpp"
#include "import/reader/sources/side_files.hpp"
#include "mesh/model/picture.hpp"
#include "meshsmith/policy.hpp"

namespace meshsmith::import::repairs {

/// What materials do with an image, which decides how it is filtered.
struct ImageUse {
    bool is_colour = false;
    bool alpha_is_coverage = false;
};

struct EmbeddedImage {
    std::size_t index = 0;
    std::string where;
    ImageUse use;
    ByteView file;
    PixelSize size;
};

/// Puts an image in a buffer view, in a format and a size that the policy allows. The error is a phrase.
/// The caller refreshes the asset.
[[nodiscard]] std::expected<EmbeddedImage, std::string> embed_image(Asset& asset, JsonView image, std::size_t index,
                                                                    std::span<const JsonView> views, ImageUse use,
                                                                    SideFiles& side_files, const Policy& policy);

/// Halves the largest images until `excess` bytes are saved. Changes nothing if even the least sizes would not do.
void shrink_images(Asset& asset, std::vector<EmbeddedImage> images, std::uint64_t excess, const Policy& policy);

}  // namespace meshsmith::import::repairs
