#pragma once

#include "mesh/parts/parts.hpp"

namespace meshsmith {

/// For each mesh, the vertices on open borders that it shares with other fixed parts, as when one surface has been
/// cut. Parts change level apart from each other, so a seam stays closed only if no level moves it.
/// A mesh that only touches others here and there has none.
[[nodiscard]] std::vector<std::vector<Vec3>> find_seams(const parts::Division& division);

}  // namespace meshsmith
