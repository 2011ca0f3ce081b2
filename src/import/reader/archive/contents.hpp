#pragma once

#include "import/reader/archive/assets.hpp"
#include "import/reader/archive/losses.hpp"

namespace meshsmith::archive {

/// What one reading of an archive tells: its objects, but not their meshes or textures.
struct Contents {
    std::string format;
    /// In the archive's order. An IAR's have their items' names and ids. Where an OAR has several regions, positions
    /// count from the corner of the south-western one.
    std::vector<opensim::Object> objects;
    Assets materials;  ///< PBR and legacy ones. They are small, and name further textures to fetch.
    std::map<std::string_view, std::uint64_t> asset_counts;
    Losses losses;  ///< What is left out and belongs to no object, such as terrain.
    Findings warnings;
    MemoryBudget budget;
};

[[nodiscard]] Result<Contents> read_contents(std::istream& file, const Limits& limits);

}  // namespace meshsmith::archive
