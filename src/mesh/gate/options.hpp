#pragma once

#include "base/json_view.hpp"
#include "meshsmith/finding.hpp"
#include "meshsmith/options.hpp"

namespace meshsmith {

inline constexpr double min_lod_pixels = 0.1;
inline constexpr double max_lod_pixels = 64;

[[nodiscard]] Json json_of(const Options& options);

/// Reads what `json_of` wrote, or the same values as text, and checks them. What is left out keeps its default.
[[nodiscard]] Result<Options> parse_options(JsonView json);

/// A refusal for each option that is out of range.
[[nodiscard]] Findings check_options(const Options& options);

inline constexpr std::string_view joint_map_form =
    R"(a JSON object from the file's joint names to Bento's, such as {"Hips": "mPelvis"})";

/// Nothing unless it has that form. A null, like an empty name, folds the joint into its parent.
[[nodiscard]] std::optional<JointMap> parse_joint_map(std::string_view json);

}  // namespace meshsmith
