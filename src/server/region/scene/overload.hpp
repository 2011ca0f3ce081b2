#pragma once

#include <span>
#include <vector>

#include "mesh/model/geometry.hpp"

namespace meshsmith::scene {

/// Two bodies can meet in every pair of their hulls, so one step between larger ones could take minutes.
inline constexpr std::size_t max_dynamic_hulls = 256;

/// A body that is awake, and so adds to the work of a step.
struct Load {
    DVec3 position{0};
    std::size_t hulls = 0;
};

/// The indices of the bodies that most likely slow the steps down: those of many hulls, among many more.
[[nodiscard]] std::vector<std::size_t> costliest(std::span<const Load> loads);

}  // namespace meshsmith::scene
