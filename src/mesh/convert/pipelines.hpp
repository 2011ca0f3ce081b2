#pragma once

#include "base/json.hpp"
#include "mesh/convert/progress.hpp"
#include "mesh/formats/slmaterial/asset.hpp"
#include "mesh/formats/slmesh/asset.hpp"
#include "mesh/materials/plan.hpp"
#include "meshsmith/convert.hpp"

namespace meshsmith {

/// A conversion that lacks only its manifest, and what is particular to it in that manifest.
struct Derived {
    Conversion conversion;
    Json::object_t details;
};

/// A refusal is of an image whose damage showed only on decoding, or of collision that took too long.
[[nodiscard]] Result<Derived> to_viewer(const Model& model, const materials::Plan& plan, const Options& options,
                                        const Policy& policy, ProgressMeter& progress);

[[nodiscard]] Result<Derived> to_gltf(const slmesh::Asset& asset, const Options& options,
                                      const CollisionLimits& limits);
[[nodiscard]] Derived to_gltf(const slmaterial::Asset& asset);

/// Both take a JPEG 2000 texture that the gate has admitted.
[[nodiscard]] Result<Derived> to_png(ByteView file);
[[nodiscard]] Result<Picture> decode_texture(ByteView file);

/// What a model collides as in a region whose owner has chosen other collision than the upload's.
enum class Substitute {
    derived,        ///< What `options.collision` makes of the drawn surface, whatever proxies it has.
    bounding_hull,  ///< One hull round its own collision, as for a viewer's Convex Hull shape type.
};

/// Of a GLB or a viewer's mesh. Only the `collision` rendition is made.
[[nodiscard]] Result<Conversion> convert_collision(ByteView file, Substitute substitute, const Options& options,
                                                   const Policy& policy);

/// `streaming` and `physics` are summed over the linkset's `parts`.
[[nodiscard]] LandImpact land_impact_of(double streaming, double physics, std::size_t parts);
[[nodiscard]] Json json_of(const LandImpact& impact);

}  // namespace meshsmith
