#pragma once

#include <expected>
#include <set>

#include "import/reader/formats/dae_document.hpp"
#include "import/reader/scene/mesh.hpp"

namespace meshsmith::import {

struct DaeGeometry {
    Mesh mesh;                         ///< It is not finished, since a controller may still move or weight it.
    std::vector<std::string> symbols;  ///< For each slot, the name by which an instance binds a material to it.
    bool had_wrong_counts = false;
};

/// Reads a `geometry`. Its UV sets are named by their numbers. What is left out is added to `dropped`, in the plural.
/// The error is a phrase.
[[nodiscard]] std::expected<DaeGeometry, std::string> read_dae_geometry(pugi::xml_node geometry, const DaeIndex& index,
                                                                        std::set<std::string_view>& dropped);

/// The positions of a `geometry` alone.
[[nodiscard]] std::vector<DVec3> read_dae_positions(pugi::xml_node geometry, const DaeIndex& index);

}  // namespace meshsmith::import
