#pragma once

#include <span>

#include "meshsmith/bytes.hpp"
#include "meshsmith/face.hpp"

namespace meshsmith::slprim {

inline constexpr std::uint8_t mesh_sculpt_type = 5;

/// The mesh or sculpt map that gives a prim its shape.
struct Sculpt {
    std::string asset;  ///< Empty for a prim that has neither.
    std::uint8_t type = mesh_sculpt_type;
};

/// The sculpt, and the faces' PBR materials.
[[nodiscard]] Bytes write_extra_params(const Sculpt& sculpt, std::span<const FaceLook> faces);

}  // namespace meshsmith::slprim
