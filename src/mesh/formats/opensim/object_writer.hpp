#pragma once

#include "meshsmith/assemble.hpp"

namespace meshsmith::opensim {

struct MeshPart {
    std::string id;
    std::string name;
    MeshPrim prim;           ///< The root's pose is in the region, and another's in the root's frame.
    std::string shape_type;  ///< "prim", "none" or "convex".
};

struct MeshObject {
    std::vector<MeshPart> parts;  ///< The root is first.
    bool is_phantom = false;
};

/// An OAR and an IAR wrap the same parts differently, and neither loads the other's.
enum class Wrapper { region, inventory };

[[nodiscard]] std::string write_object(const MeshObject& object, Wrapper wrapper);

/// An IAR's item for an object asset.
[[nodiscard]] std::string write_item(std::string_view id, std::string_view name, std::string_view asset_id);

}  // namespace meshsmith::opensim
