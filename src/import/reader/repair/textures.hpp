#pragma once

#include "import/reader/repair/images.hpp"

namespace meshsmith::import::repairs {

/// For each texture, the images that it could show, the best first.
using TextureSources = std::vector<std::vector<std::size_t>>;

/// Call this while the textures still have their extensions.
[[nodiscard]] TextureSources texture_sources(JsonView root);

/// Gives each texture the first of its images that can be embedded. Materials do without one that has none.
[[nodiscard]] std::vector<EmbeddedImage> embed_textures(Asset& asset, const TextureSources& sources,
                                                        SideFiles& side_files, const Policy& policy);

}  // namespace meshsmith::import::repairs
