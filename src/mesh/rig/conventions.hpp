#pragma once

#include <string_view>

#include "mesh/model/skin.hpp"

namespace meshsmith::rig {

/// A family of skeletons whose joints are named alike.
struct Convention {
    std::string_view key;    ///< The name in a manifest, such as "mixamo", or "unknown".
    std::string_view title;  ///< The name in a sentence, such as "a Mixamo", or empty if it is unknown.
};

/// The family that a skin's joints' names are from.
[[nodiscard]] Convention convention_of(const Skin& skin);

/// A joint's name without a prefix such as "mixamorig:".
[[nodiscard]] std::string_view without_namespace(std::string_view name);

}  // namespace meshsmith::rig
