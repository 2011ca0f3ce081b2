#pragma once

#include "mesh/formats/image/codecs.hpp"

/// The decoders behind `decode_image`. An error is a phrase.
namespace meshsmith::import {

inline constexpr std::string_view ends_early = "it ends early";

/// Why a picture of this size is not decoded.
[[nodiscard]] std::optional<std::string> size_fault(std::int64_t width, std::int64_t height);

/// Writers that have no use for alpha leave it at zero, and nobody ships a picture that cannot be seen.
void ignore_blank_alpha(Picture& picture);

void flip_rows(Picture& picture);

/// A TGA has no signature, so this is whether its header makes sense.
[[nodiscard]] bool is_tga(ByteView file);
[[nodiscard]] image::Decoded decode_tga(ByteView file);

[[nodiscard]] image::Decoded decode_bmp(ByteView file);

}  // namespace meshsmith::import
