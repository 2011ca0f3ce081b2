#pragma once

#include "convert/progress.hpp"
#include "core/json.hpp"
#include "formats/slmaterial/asset.hpp"
#include "formats/slmesh/asset.hpp"
#include "meshsmith/convert.hpp"
#include "surface/plan.hpp"

namespace meshsmith {

/// A conversion that lacks only its manifest, and what is particular to it in that manifest.
struct Derived {
    Conversion conversion;
    Json::Object details;
};

/// A refusal is of an image whose damage showed only on decoding, or of collision that took too long.
[[nodiscard]] Result<Derived> to_viewer(const Model& model, const surface::Plan& plan, const Options& options,
                                        const CollisionLimits& limits, ProgressMeter& progress);

[[nodiscard]] Result<Derived> to_gltf(const slmesh::Asset& asset, const Options& options,
                                      const CollisionLimits& limits);
[[nodiscard]] Derived to_gltf(const slmaterial::Asset& asset);

/// Both take a JPEG 2000 texture that the gate has admitted.
[[nodiscard]] Result<Derived> to_png(ByteView file);
[[nodiscard]] Result<Picture> decode_texture(ByteView file);

/// `streaming` and `physics` are summed over the linkset's `parts`.
[[nodiscard]] LandImpact land_impact_of(double streaming, double physics, std::size_t parts);
[[nodiscard]] Json json_of(const LandImpact& impact);

}  // namespace meshsmith
