#pragma once

#include "convert/progress.hpp"
#include "core/json.hpp"
#include "formats/slmesh/asset.hpp"
#include "meshsmith/convert.hpp"
#include "model/model.hpp"

namespace meshsmith {

/// A conversion that lacks only its manifest, and what is particular to it in that manifest.
struct Derived {
    Conversion conversion;
    Json::Object details;
};

[[nodiscard]] Derived to_viewer(const Model& model, const Options& options, ProgressMeter& progress);
[[nodiscard]] Derived to_gltf(const slmesh::Asset& asset, const Options& options);

/// `streaming` and `physics` are summed over the linkset's `parts`.
[[nodiscard]] LandImpact land_impact_of(double streaming, double physics, std::size_t parts);
[[nodiscard]] Json json_of(const LandImpact& impact);

}  // namespace meshsmith
