#pragma once

#include "server/region/context.hpp"
#include "server/region/scene/scene.hpp"

namespace meshsmith::region {

/// An object that is not in the scene yet, and the leases on the parametric prims that were made for it.
struct NewObject {
    scene::Object object;
    scene::Leases prims;
    Findings warnings;
};

/// Reads a request to rez. It fetches the items and sculpt maps that the request names, with the caller's rights.
[[nodiscard]] std::expected<NewObject, Problem> read_rez(Context& context, const Caller& caller, JsonView json);

}  // namespace meshsmith::region
