#pragma once

#include <array>
#include <cstddef>
#include <string_view>

namespace meshsmith {

/// The viewer's levels of detail, nearest first. Arrays of levels use this order everywhere.
inline constexpr std::array<std::string_view, 4> level_names{"high", "medium", "low", "lowest"};
inline constexpr std::size_t level_count = level_names.size();

template <typename T>
using PerLevel = std::array<T, level_count>;

}  // namespace meshsmith
