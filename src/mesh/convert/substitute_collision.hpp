#pragma once

#include "mesh/convert/converted.hpp"
#include "mesh/formats/slmesh/asset.hpp"
#include "mesh/model/model.hpp"

/// Makes a model's collision alone, for a region whose owner has chosen other collision than the upload's.
namespace meshsmith {

[[nodiscard]] Result<Converted> substitute_collision(const slmesh::Asset& mesh, Substitute substitute,
                                                     const Options& options, const Policy& policy);

/// If the model has several parts, the manifest lists each that collides, with only its name, pose and collision.
[[nodiscard]] Result<Converted> substitute_collision(const Model& model, Substitute substitute, const Options& options,
                                                     const Policy& policy);

}  // namespace meshsmith
