#pragma once

#include "import/reader/repair/asset.hpp"

namespace meshsmith::import::repairs {

/// The lists whose unused items are left out. Each is referred to only by what is outside them or earlier among them.
inline constexpr std::array<std::string_view, 4> pruned_lists{"textures", "images", "accessors", "bufferViews"};

/// The items of one of those lists that something refers to, and its spare ones.
[[nodiscard]] Indices items_wanted(Asset& asset, std::string_view list);

/// Marks as spare whatever is unused before the repair begins, so that the creator's own data is kept.
void spare_unused(Asset& asset);

/// Leaves out what is not wanted, and renumbers the references to the rest.
void prune(Asset& asset);

/// Refuses a reference past the end of a list that steps add to, where it would come to mean something new.
[[nodiscard]] StepResult check_references(Asset& asset);

}  // namespace meshsmith::import::repairs
