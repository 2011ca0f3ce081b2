#pragma once

#include <span>

#include "meshsmith/bytes.hpp"
#include "meshsmith/face.hpp"

/// The packed fields by which a simulator tells a viewer what a prim looks like.
namespace meshsmith::slprim {

/// Writes the texture entry of the faces' legacy looks. With no faces, every face is plain white.
[[nodiscard]] Bytes write_texture_entry(std::span<const FaceLook> faces);

}  // namespace meshsmith::slprim
