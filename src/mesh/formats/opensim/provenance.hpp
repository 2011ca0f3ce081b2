#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/json_view.hpp"
#include "mesh/model/geometry.hpp"

namespace meshsmith::opensim {

/// What the GLB of an archive's objects keeps in its `extras`, so that they can go into another archive as they were.
struct Provenance {
    struct Object {
        std::size_t number = 0;  ///< Its place in the archive's list, from 1.
        std::string name;
        bool is_rigged = false;  ///< The GLB has its rig only if it is the only object.
    };
    struct Prim {
        std::string node;  ///< The name of its node, which is unique and means nothing to the naming rules.
        std::string name;
        std::size_t object = 0;  ///< The number of its object.
    };

    /// Where the GLB's origin was in a region, or where the centre of a lone rigged object was, since that is written
    /// as it is worn. An inventory's objects have none.
    std::optional<DVec3> origin;
    std::vector<Object> objects;
    std::vector<Prim> prims;
};

/// The `extras` of a GLB's top level.
[[nodiscard]] Json extras_of(const Provenance& provenance);
[[nodiscard]] std::optional<Provenance> read_provenance(JsonView extras);

}  // namespace meshsmith::opensim
