#pragma once

#include <span>
#include <vector>

#include "mesh/model/geometry.hpp"

namespace meshsmith::baking {

struct Shelves {
    std::vector<glm::uvec2> places;  ///< The top left corner of each rectangle.
    glm::uvec2 size{0};              ///< What they take up together.
};

/// Packs rectangles in rows of about this width, the tallest first. A wider rectangle has a row to itself.
[[nodiscard]] Shelves shelved(std::span<const glm::uvec2> sizes, std::uint32_t width);

}  // namespace meshsmith::baking
