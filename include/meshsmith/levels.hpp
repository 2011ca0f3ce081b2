#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string_view>

namespace meshsmith {

/// The viewer's levels of detail, nearest first. Arrays of levels use this order everywhere.
inline constexpr std::array<std::string_view, 4> level_names{"high", "medium", "low", "lowest"};
inline constexpr std::size_t level_count = level_names.size();

template <typename T>
using PerLevel = std::array<T, level_count>;

/// One level of detail of a part, or of all of a model's parts together.
struct LevelReport {
    std::size_t triangles = 0;
    std::size_t bytes = 0;  ///< The compressed size, which is what the viewer charges for.
    double pixels = 0;      ///< The level's measured error where the viewer first shows it.
    bool authored = false;  ///< The creator supplied all or some of the level.
    bool baked = false;     ///< All or some of it is drawn with pictures of the model, on a face of their own.
    /// If it was chosen by its look, the share of its pixels that differ from the high level's where it first shows.
    std::optional<double> changed;
};

}  // namespace meshsmith
