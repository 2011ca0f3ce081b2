#pragma once

#include "mesh/fitting/shell.hpp"

namespace meshsmith::fitting {

struct WeightLimits {
    std::size_t influences = viewer_influences;  ///< For one vertex.
    std::size_t joints = 0;                      ///< For the whole garment.
};

/// Gives each vertex of a garment influences from the body that it lies on, whose joints are Bento's. Pieces that are
/// inside out are turned the right way. Returns how many vertices took the body's weights unchanged.
///
/// Cloth that lies close to the skin and faces the same way copies its weights. Elsewhere the weights are smoothed
/// along the cloth, the more widely the farther it hangs from the body. They never cross the air between two parts.
std::size_t transfer_weights(const Shell& body, Shell& garment, const WeightLimits& limits);

}  // namespace meshsmith::fitting
