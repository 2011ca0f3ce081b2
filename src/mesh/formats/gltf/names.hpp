#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "mesh/model/model.hpp"
#include "meshsmith/naming.hpp"

namespace meshsmith::gltf {

/// Cuts the middle out of a very long name. Any number of nodes can borrow one mesh's name, so its length must not
/// decide how much work is done.
[[nodiscard]] std::string shortened(std::string_view name);

/// The number after "LOD" anywhere in a name, as other tools' conventions have it.
[[nodiscard]] std::optional<int> hinted_level(std::string_view name);

/// What a node of this name collides as, if it is a proxy.
[[nodiscard]] std::optional<ProxyKind> proxy_kind(std::string_view name, const NamingRules& rules);
[[nodiscard]] bool names_undrawn_proxy(std::string_view name, const NamingRules& rules);

/// A name without what marks it as a proxy: "Door" for "Door_PHYS", and "Door_01" for "UCX_Door_01".
[[nodiscard]] std::string without_proxy_mark(std::string_view name, const NamingRules& rules);

struct LodName {
    std::string object;         ///< The name without its suffix.
    std::optional<int> number;  ///< The suffix's place in the rules; none for a bare name.
};

[[nodiscard]] LodName parse_lod_name(std::string_view name, const NamingRules& rules);

/// The level of each name of one object, given densest first. They take the levels in turn, except
/// that a gap in numbers that run one way is a level left to be generated. Names past the fourth
/// get levels that do not exist.
[[nodiscard]] std::vector<std::size_t> levels_of(std::span<const std::optional<int>> numbers);

}  // namespace meshsmith::gltf
