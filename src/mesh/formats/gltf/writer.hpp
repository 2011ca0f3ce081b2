#pragma once

#include "base/json.hpp"
#include "mesh/model/model.hpp"
#include "meshsmith/bytes.hpp"

namespace meshsmith::gltf {

/// Writes the high level as one mesh in glTF's axes, with a primitive for each surface, and any skin.
/// Images must be PNG or JPEG.
[[nodiscard]] Bytes write_glb(const Model& model);

/// Triangles with no material or normals, in metres and region axes.
struct BareShape {
    std::string name;
    std::vector<Vec3> positions;
    std::vector<Triangle> triangles;
};

/// Writes a GLB with a node for each shape, standing at `origin`.
[[nodiscard]] Bytes write_glb(std::span<const BareShape> shapes, const DVec3& origin, const Json& extras);

}  // namespace meshsmith::gltf
