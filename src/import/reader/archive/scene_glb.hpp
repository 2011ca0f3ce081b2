#pragma once

#include <map>
#include <span>

#include "mesh/formats/gltf/writer.hpp"

namespace meshsmith::archive {

/// One node of the GLB, in metres and region axes.
struct DrawnObject {
    std::string name;
    std::map<Index, Surface> surfaces;  ///< By material.
};

/// A node for each object, and one for each collision proxy. Images must be PNG.
[[nodiscard]] Bytes scene_glb(std::span<const DrawnObject> objects, std::span<const gltf::BareShape> proxies,
                              std::span<const Material> materials, std::span<const Image> images);

}  // namespace meshsmith::archive
