#pragma once

#include "mesh/fitting/shell.hpp"

namespace meshsmith::fitting {

/// How a garment lies on a body.
struct Alignment {
    Shell body;  ///< In the pose that the garment was modelled on, and in the garment's space.
    Skin skin;   ///< The body's skeleton, bound in that pose and space.
};

/// Exporters turn a model in different ways, and a body has one shape as it was bound and another as it rests. This
/// finds the quarter turn and the shape that the garment fits best. It gives nothing if the garment is nowhere near the
/// body, which must be bound to Bento.
[[nodiscard]] std::optional<Alignment> align(const Model& body, const Shell& garment);

}  // namespace meshsmith::fitting
