#pragma once

#include "import/reader/materials/source_material.hpp"
#include "import/reader/sources/side_files.hpp"

namespace meshsmith::import {

/// The materials of an OBJ's material library, whose names keep the file's bytes. `program` is the opening comment of
/// the OBJ. A fault in a library is only a warning.
[[nodiscard]] std::vector<SourceMaterial> read_mtl(const SideFile& file, std::string_view program, Findings& warnings);

}  // namespace meshsmith::import
