#pragma once

#include "mesh/model/picture.hpp"

/// PNG and JPEG files in the forms that the product itself never writes.
namespace meshsmith::testing {

struct PngForm {
    PixelSize size;
    int bit_depth = 8;
    int colour_type = 2;
    bool interlaced = false;
    Bytes scanlines;  ///< Each after its filter byte.
    Bytes palette;
    Bytes transparency;
};

[[nodiscard]] Bytes png_file(const PngForm& form);

[[nodiscard]] Bytes jpeg_file(const Picture& picture, bool progressive, bool grey = false);

}  // namespace meshsmith::testing
