#pragma once

#include "mesh/formats/gltf/document.hpp"
#include "mesh/formats/gltf/fields.hpp"

namespace meshsmith::gltf {

[[nodiscard]] std::vector<MaterialEntry> read_materials(const Fields& root, std::size_t image_count);

/// Writes what a viewer can express of a material: the core properties, UV transforms, and whether it is unlit.
/// A map's texture has the index of its image. Extensions that it uses are added to `extensions`.
[[nodiscard]] Json material_json(const Material& material, std::vector<std::string>& extensions);

/// Adds `textures`, `images` and `extensionsUsed` to a document whose materials `material_json` wrote.
void add_textures(Json& document, Json::array_t images, const std::vector<std::string>& extensions);

}  // namespace meshsmith::gltf
