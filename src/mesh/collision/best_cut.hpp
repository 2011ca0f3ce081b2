#pragma once

#include "mesh/collision/fragment.hpp"

namespace meshsmith::collision {

/// The cut that most reduces the penalty of a fragment's hull, or nothing if no plane divides the fragment.
[[nodiscard]] std::optional<Cut> best_cut(const Fragment& fragment, const Clearance& clearance);

}  // namespace meshsmith::collision
