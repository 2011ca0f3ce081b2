#pragma once

#include "import/format.hpp"
#include "import/reader/sources/side_files.hpp"
#include "mesh/formats/gltf/draft.hpp"
#include "meshsmith/finding.hpp"

struct aiScene;  // NOLINT(readability-identifier-naming)

namespace meshsmith::import {

struct AddedMaterial {
    Index index = no_index;  ///< In the draft. None for glTF's default material.
    unsigned uv_set = 0;     ///< The highest set that its maps use. A primitive of it must have sets 0 to this.
    bool is_textured = false;
};

/// Adds those of the scene's materials that its meshes use, as PBR, with their images as PNG or JPEG. The result is
/// by assimp's index. Meshes' UVs are to be written with V flipped, as glTF has it. `libraries` are an
/// OBJ's MTL files, as assimp was given them.
[[nodiscard]] std::vector<AddedMaterial> add_materials(gltf::Draft& draft, const aiScene& scene, Format format,
                                                       std::span<const std::string> libraries, SideFiles& side_files,
                                                       Findings& warnings);

}  // namespace meshsmith::import
