#pragma once

#include "import/reader/scene/scene.hpp"

/// Levels of detail and collision proxies, under the names by which the gate knows them.
namespace meshsmith::import {

/// Each child of an FBX LOD group becomes one mesh, `GROUP_LOD0` for the first.
void name_lod_groups(Tree& tree, Findings& warnings);

/// Whether the node's name makes it a collision proxy that is not drawn.
[[nodiscard]] bool is_proxy(const Node& node);

/// Leaves out what is hidden in the file, with a warning. Levels and proxies are hidden as a matter of course, and
/// stay.
void remove_hidden(Tree& tree, Findings& warnings);

/// The name without `_LOD0` to `_LOD3` or `_PHYS`, in any letter case.
[[nodiscard]] std::string without_suffix(std::string_view name);

/// The objects that a side file may give a level or a proxy.
[[nodiscard]] std::vector<Index> drawn_objects(const Tree& tree);

/// Adds the objects of a Second Life side file, each named after the one of `objects` that it stands for. As in the
/// viewer, they are matched by name, or else in order.
void add_side_objects(Tree& tree, std::span<const Index> objects, const Tree& side, std::string_view suffix,
                      std::string_view file, Findings& warnings);

}  // namespace meshsmith::import
