#pragma once

#include <span>

#include "import/reader/materials/source_material.hpp"
#include "import/reader/sources/side_files.hpp"
#include "mesh/formats/gltf/draft.hpp"
#include "meshsmith/finding.hpp"

namespace meshsmith::import {

/// What is known of the surfaces that one material is drawn on.
struct MaterialUsage {
    bool is_used = false;
    bool is_painted = true;            ///< Every one of them has vertex colours that are worth showing.
    bool is_sheet = false;             ///< Some are open sheets, whose backs a modelling program shows.
    bool lacks_uvs = false;            ///< Some have no UVs.
    std::vector<std::string> uv_sets;  ///< The names of the first one's sets.
};

/// A material in a draft, and what its primitives must have.
struct AddedMaterial {
    Index index = no_index;
    std::vector<std::string> uv_sets;  ///< By name, the sets that must be `TEXCOORD_0` onwards. None without maps.
    bool shows_vertex_colours = false;
};

/// Adds each material that is used, as PBR, with its images as PNG or JPEG. `usage` and the result are in the order of
/// `materials`. UVs are to be written with V flipped, as glTF has it.
[[nodiscard]] std::vector<AddedMaterial> add_materials(gltf::Draft& draft, std::vector<SourceMaterial> materials,
                                                       std::span<const MaterialUsage> usage, SideFiles& side_files,
                                                       Findings& warnings);

}  // namespace meshsmith::import
