#pragma once

#include <string_view>

/// The names by which a file states its own linksets, as the GLB of an OpenSimulator archive does.
namespace meshsmith::parts {

/// Each object directly under a node with this ending is a prim of one linkset, and the first is the root. A prim's box
/// is the cube of side 1 about its origin, as its node scales it.
inline constexpr std::string_view linkset_suffix = "_LINKSET";

/// A prim that has a child with this ending does not collide.
inline constexpr std::string_view no_collision_suffix = "_NOPHYS";

}  // namespace meshsmith::parts
