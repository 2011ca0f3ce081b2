#pragma once

#include "server/region/context.hpp"
#include "server/region/scene/objects.hpp"

namespace meshsmith::region {

/// An object that is not in the scene yet, and the leases on the prims that were made for it.
struct Draft {
    scene::Object object;
    scene::Leases made;
    Json warnings;
};

/// Reads a request to rez, with the items and sculpt maps that it names as its user may read them.
[[nodiscard]] scene::Answer<Draft> read_rez(Context& context, const http::Request& request, JsonView json);

}  // namespace meshsmith::region
