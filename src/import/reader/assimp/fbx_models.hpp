#pragma once

#include <map>

#include <glm/vec3.hpp>

#include "import/reader/assimp/fbx_records.hpp"

namespace meshsmith::import {

/// How a node takes on the scale of those above it, in the order of FBX's `InheritType`.
enum class Inheritance : std::uint8_t {
    along_own_axes,  ///< RrSs, which never shears.
    plain,           ///< RSrs, the product of the matrices.
    not_parents,     ///< Rrs, Maya's segment scale compensation: as RrSs, without the parent's own scale.
};

/// The facts about a node that assimp does not pass on.
struct FbxModel {
    std::string name;
    std::vector<std::int64_t> children;  ///< In the order that assimp gives them.
    glm::dvec3 scale{1};
    Inheritance inheritance = Inheritance::plain;
    bool is_visible = true;
    bool is_shown = true;  ///< Unlike visibility, this is not handed down.
    bool inherits_visibility = true;
};

/// The nodes by their FBX ids. The scene's root has the id 0.
using FbxModels = std::map<std::int64_t, FbxModel>;

[[nodiscard]] FbxModels fbx_models(const FbxRecord& file);

/// assimp reads a geometry once, with the materials of its first instance. This is the file with a copy of the
/// geometry for each other list of materials, or nothing if it needs none.
[[nodiscard]] std::optional<std::string> with_instances_parted(FbxRecord file);

}  // namespace meshsmith::import
