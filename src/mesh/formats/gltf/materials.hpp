#pragma once

#include "mesh/formats/gltf/document.hpp"
#include "mesh/formats/gltf/draft.hpp"
#include "mesh/formats/gltf/fields.hpp"
#include "mesh/model/model.hpp"

namespace meshsmith::gltf {

[[nodiscard]] std::vector<MaterialEntry> read_materials(const Fields& root, std::size_t image_count);

/// Writes what a viewer can express of a material: the core properties, UV transforms, and whether it is unlit.
/// A map's texture has the index of its image. Extensions that it uses are added to `extensions`.
[[nodiscard]] Json material_json(const Material& material, std::vector<std::string>& extensions);

/// Adds `textures`, `images` and `extensionsUsed` to a document whose materials `material_json` wrote.
void add_textures(Json& document, Json::array_t images, const std::vector<std::string>& extensions);

/// Writes all that a model knows of its materials, with their samplers and the images that they use.
/// Surfaces have one UV set, so a map that lies on another is left out.
void add_materials(Draft& draft, const Model& model);

}  // namespace meshsmith::gltf
