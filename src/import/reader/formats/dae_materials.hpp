#pragma once

#include "import/reader/formats/dae_document.hpp"
#include "import/reader/materials/source_material.hpp"

namespace meshsmith::import {

/// Reads a `material`. `program` is the authoring tool, in lower case. Each texture's `uv_set` is the effect's own name
/// for it, which an instance still has to bind to one of its mesh's sets.
[[nodiscard]] SourceMaterial read_dae_material(pugi::xml_node material, const DaeIndex& index,
                                               std::string_view program);

}  // namespace meshsmith::import
