#pragma once

#include <map>

#include "base/json_view.hpp"
#include "mesh/formats/slmesh/asset.hpp"
#include "meshsmith/convert.hpp"

/// glTF's skinning and the viewer's, each written out from its own rules. Only the skeleton's figures
/// and the decoding of files are shared with the product.
namespace meshsmith::testing {

/// Bones' rotations about themselves, in the avatar's axes.
using Turns = std::map<std::string, DMat4>;

/// Rest first. The others bend arms, legs, spine, fingers and wings.
[[nodiscard]] std::vector<Turns> test_poses();

/// For each pose, where every vertex is, in the avatar's axes.
using Motion = std::vector<std::vector<DVec3>>;

/// The vertices that triangles use. The avatar's axes are found from the shoulders if `find_facing`.
[[nodiscard]] Motion gltf_motion(ByteView glb, bool find_facing = false);

/// Each part is worn alone.
[[nodiscard]] Motion viewer_motion(std::span<const slmesh::Asset> parts);

/// The same by tools/slmesh.py. Nothing unless that is beside the corpus.
[[nodiscard]] std::optional<Motion> reference_motion(const Conversion& conversion);

/// In metres: the farthest that any vertex of either strays, in any pose, from its best match in the other.
/// It is 1 where no vertex rests within 2 mm.
[[nodiscard]] double worst_gap(const Motion& one, const Motion& other);

[[nodiscard]] std::vector<slmesh::Asset> parts_of(const Conversion& conversion);

/// A GLB's JSON.
[[nodiscard]] JsonDocument json_in(ByteView glb);

}  // namespace meshsmith::testing
