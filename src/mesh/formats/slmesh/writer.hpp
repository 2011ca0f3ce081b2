#pragma once

#include "mesh/formats/slmesh/asset.hpp"
#include "meshsmith/bytes.hpp"

namespace meshsmith::slmesh {

/// Compressed blocks. They are made one by one, since their sizes decide which levels are kept.
struct Blocks {
    PerLevel<Bytes> levels;
    Bytes physics_convex;  ///< This block and those below may be empty.
    Bytes physics_mesh;
    Bytes skin;
};

/// Encodes and compresses one level. `effort` is libdeflate's level, 1 to 12.
[[nodiscard]] Bytes write_level(const Level& level, int effort);
/// Encodes the `physics_convex` block. There may be from 0 to 256 hulls, of at most 256 points each.
[[nodiscard]] Bytes write_convex(const Hull& bounding_hull, const std::vector<Hull>& hulls);
[[nodiscard]] Bytes write_skin(const SkinBlock& skin);
[[nodiscard]] Bytes write_asset(const Blocks& blocks);

}  // namespace meshsmith::slmesh
