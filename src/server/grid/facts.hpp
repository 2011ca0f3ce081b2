#pragma once

#include <map>

#include "base/json_view.hpp"
#include "mesh/model/geometry.hpp"
#include "meshsmith/options.hpp"
#include "meshsmith/scale.hpp"

namespace meshsmith::gate {
struct Glb;
}
namespace meshsmith::slmesh {
struct Asset;
}

/// What the gate learns of a model, which is kept with the asset so that it is known before any conversion.
/// An earlier release's facts say nothing of rigs unless the mesh has one.
namespace meshsmith::grid {

[[nodiscard]] Json facts_of(const gate::Glb& glb, const Options& options);
[[nodiscard]] Json facts_of(const slmesh::Asset& mesh);

[[nodiscard]] bool is_rigged(JsonView facts);
/// Whether clients draw its conversion's GLB in place of the upload.
[[nodiscard]] bool is_reposed(JsonView facts);

/// Each joint's offset from its parent, where that is not the standard one.
using JointOverrides = std::map<std::string, DVec3>;

[[nodiscard]] JointOverrides overrides_in(JsonView facts);
[[nodiscard]] Json json_of(const JointOverrides& overrides);

/// The GLB that a client draws for a model, and the box that the scale rule takes for it.
struct Drawing {
    std::string id;  ///< The asset's own, or a re-posed body's rendition. Empty until that is made.
    ReferenceBox box;
    DVec3 scale{1};  ///< Of a GLB upload.
};

/// A rigged model's box is that of its present conversion, since another release may draw it differently.
[[nodiscard]] Drawing drawing_of(std::string_view asset_id, JsonView facts, JsonView manifest);

}  // namespace meshsmith::grid
