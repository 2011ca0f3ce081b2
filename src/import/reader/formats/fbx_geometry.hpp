#pragma once

#include <set>

#include "import/reader/formats/fbx_objects.hpp"
#include "import/reader/scene/mesh.hpp"

namespace meshsmith::import {

struct FbxGeometry {
    std::shared_ptr<const Mesh> mesh;
    std::vector<const FbxObject*> clusters;  ///< The cluster of each joint that its weights name.
    /// Version 6 gives polygons their colour textures apart from their materials. For each slot, this has the places of
    /// both among the model's. It is empty where slots are simply the places of materials.
    std::vector<std::pair<Index, Index>> materials_and_textures;
};

/// Reads a mesh, in the shape that its blend shapes' stored weights give it. What is left out is added to `dropped`,
/// in the plural. The error is a phrase.
[[nodiscard]] std::expected<FbxGeometry, std::string> read_fbx_geometry(const FbxObject& geometry,
                                                                        std::set<std::string_view>& dropped);

}  // namespace meshsmith::import
