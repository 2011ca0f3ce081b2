#pragma once

#include "mesh/formats/slmesh/asset.hpp"
#include "mesh/model/model.hpp"

namespace meshsmith::slmesh {

enum class Weights { dropped, kept };

/// A face as it is drawn on a prim of size `scale`. The material is not set.
[[nodiscard]] Surface unpack(const Face& face, const DVec3& scale, Weights weights = Weights::dropped);

/// The highest level of detail that has triangles.
[[nodiscard]] const Level& highest_level(const Asset& asset);

/// Makes a model of the highest level, in the unit box, with a material for each face and no skin.
[[nodiscard]] Model read_model(const Asset& asset);

}  // namespace meshsmith::slmesh
