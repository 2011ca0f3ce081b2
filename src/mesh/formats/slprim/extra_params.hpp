#pragma once

#include <span>

#include "meshsmith/bytes.hpp"
#include "meshsmith/face.hpp"

namespace meshsmith::slprim {

inline constexpr std::uint8_t mesh_sculpt_type = 5;

/// The mesh or sculpt map that gives a prim its shape.
struct Sculpt {
    std::string asset;  ///< The asset's id, or empty for a prim that has neither.
    std::uint8_t type = mesh_sculpt_type;
};

/// Writes a prim's `ExtraParams`, which hold its sculpt or mesh and its faces' PBR materials.
[[nodiscard]] Bytes write_extra_params(const Sculpt& sculpt, std::span<const FaceLook> faces);

}  // namespace meshsmith::slprim
