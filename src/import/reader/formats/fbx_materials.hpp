#pragma once

#include "import/reader/formats/fbx_objects.hpp"
#include "import/reader/materials/source_material.hpp"

namespace meshsmith::import {

/// Reads an FBX's materials by the conventions of the program that wrote it.
class FbxMaterials {
public:
    /// `program` is in lower case. The objects must outlive this.
    FbxMaterials(const FbxObjects& objects, bool is_binary, std::string program);

    [[nodiscard]] SourceMaterial material(const FbxObject& material) const;

    /// The image behind a texture, which may be a stack of layers or a network of a renderer's nodes.
    [[nodiscard]] std::optional<TextureUse> texture(const FbxObject& texture) const;

private:
    std::string program_;
    std::map<std::string_view, std::shared_ptr<const Bytes>> embedded_;  ///< By each of an image's paths.
};

}  // namespace meshsmith::import
