#pragma once

#include <span>

#include "mesh/convert/converted.hpp"

/// Writes and reads OpenSimulator's archives: an OAR holds a region, and an IAR an inventory.
namespace meshsmith::archive {

enum class Kind { oar, iar };

struct ArchivedModel {
    std::string name;
    std::reference_wrapper<const Converted> converted;  ///< It must have a linkset.
    glm::dvec3 position{0};                             ///< Where its centre stands in the region.
};

/// Sets the models' positions. They stand in rows that face east, on the level of `base` and centred on it.
void arrange(std::span<ArchivedModel> models, const glm::dvec3& base);

/// An archive with one linkset for each model. `title` names an IAR's folder. The same input gives the same bytes.
[[nodiscard]] Bytes write_archive(Kind kind, std::span<const ArchivedModel> models, std::string_view title);

}  // namespace meshsmith::archive
