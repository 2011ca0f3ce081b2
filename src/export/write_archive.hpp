#pragma once

#include <span>

#include "mesh/convert/converted.hpp"

/// To and from OpenSimulator's archives.
namespace meshsmith::archive {

enum class Kind { oar, iar };

struct Exhibit {
    std::string name;
    std::reference_wrapper<const Converted> converted;  ///< Of a GLB.
    glm::dvec3 position{0};                             ///< Of its centre, in the region.
};

/// Sets their positions: in rows, facing east, with the middle of their feet at `base`.
void arrange(std::span<Exhibit> exhibits, const glm::dvec3& base);

/// A linkset for each. `title` names an IAR's folder. The same input gives the same bytes.
[[nodiscard]] Bytes write_archive(Kind kind, std::span<const Exhibit> exhibits, std::string_view title);

}  // namespace meshsmith::archive
