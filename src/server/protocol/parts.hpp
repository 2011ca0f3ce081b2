#pragma once

#include "mesh/convert/manifest.hpp"

/// Where a model's parts stand once the whole has been resized. The grid and the regions must agree on this.
namespace meshsmith::protocol {

/// What a stretch along the whole's axes does along a turned prim's own. Nothing if it would shear the prim.
[[nodiscard]] std::optional<DVec3> stretch_of(const glm::dquat& rotation, const DVec3& factor);

/// The stretch that takes a converted model from the size in its manifest to `scale`.
[[nodiscard]] DVec3 resize_factor(const Manifest& manifest, const DVec3& scale);

/// A part's pose after the whole is stretched. A prim cannot be sheared, so a part that would be gets the nearest box.
[[nodiscard]] Pose resized_part(const Pose& part, const DVec3& factor);

/// A pose that is given in a prim's frame, in the frame that holds the prim. The prim's scale is not applied.
[[nodiscard]] Pose placed_in(const Pose& prim, const Pose& part);

}  // namespace meshsmith::protocol
