#pragma once

#include "mesh/lod/mesh.hpp"

namespace meshsmith::lod {

/// Takes the area from samples that opaque surfaces hide from every side. Lower levels are only
/// ever seen from outside the model, so such samples hold their distance, but not their look.
void discount_hidden_samples(Mesh& mesh, const std::vector<Material>& materials);

}  // namespace meshsmith::lod
