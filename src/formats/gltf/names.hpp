#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "meshsmith/naming.hpp"

namespace meshsmith::gltf {

[[nodiscard]] bool names_proxy(std::string_view name, const NamingRules& rules);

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
