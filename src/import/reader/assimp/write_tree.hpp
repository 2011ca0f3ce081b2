#pragma once

#include "import/reader/assimp/tree.hpp"

namespace meshsmith::import {

/// Adds the nodes, meshes and skins of a tree whose skins are settled. `unit` is the file's, in metres. The error is a
/// phrase.
[[nodiscard]] std::expected<void, std::string> write_tree(gltf::Draft& draft, const Tree& tree, double unit,
                                                          Findings& warnings);

}  // namespace meshsmith::import
