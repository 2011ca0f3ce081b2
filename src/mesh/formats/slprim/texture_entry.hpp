#pragma once

#include <span>

#include "meshsmith/bytes.hpp"
#include "meshsmith/face.hpp"

/// The packed fields by which a simulator tells a viewer what a prim looks like.
namespace meshsmith::slprim {

/// Writes the texture entry of the faces' legacy looks. With no faces, every face is plain white.
/// `legacy_materials` has the id of each face's legacy material. An id that is empty or absent means none.
[[nodiscard]] Bytes write_texture_entry(std::span<const FaceLook> faces,
                                        std::span<const std::string> legacy_materials = {});

}  // namespace meshsmith::slprim
