#pragma once

#include "mesh/formats/slmesh/asset.hpp"
#include "meshsmith/bytes.hpp"
#include "meshsmith/finding.hpp"

namespace meshsmith::slmesh {

/// The format has no magic number: this looks for the start of a binary LLSD map.
[[nodiscard]] bool is_mesh_asset(ByteView file);

/// Decodes an asset, adding every fault to `verdict`. What would make a viewer fail or read out of
/// bounds is refused; what it tolerates is accepted, with a warning where it draws oddly.
/// Unless refused, the asset has a triangle, and is safe to index.
[[nodiscard]] Asset read_asset(ByteView file, std::size_t max_block_bytes, Verdict& verdict);

}  // namespace meshsmith::slmesh
