#pragma once

#include <map>

#include "base/json_view.hpp"
#include "meshsmith/convert.hpp"

namespace meshsmith::scene {

enum class Readiness { preparing, ready, failed };

[[nodiscard]] std::string_view to_string(Readiness readiness);

struct HeldFile {
    std::string type;
    std::string sha256;
};

/// One of the Second Life meshes that a viewer needs for an asset.
struct ViewerPart {
    std::string mesh;
    PerLevel<std::size_t> level_bytes{};
    std::vector<FaceLook> faces;  ///< Empty for a viewer's upload, whose prim has them.
};

/// What the region holds of one asset, of one asset's collision in another mode, or of one prim's shape.
struct Holding {
    std::string dossier;  ///< The JSON that the rest was read from.
    Readiness readiness = Readiness::preparing;
    Json refusals;  ///< A list, if it has failed.
    std::string type;
    bool is_rigged = false;
    std::string model_id;  ///< The GLB to draw for a rigged asset. Empty until a re-posed one's is made.
    ReferenceBox box;
    std::map<std::string, HeldFile> files;  ///< By their paths on the grid.

    std::vector<ViewerPart> parts;  ///< Empty until they exist.
    std::vector<std::string> textures;

    std::string collision_id;  ///< Empty if nothing collides.
    std::string collision_policy;
    bool is_one_hull = false;
    CollisionSource collision;
};

/// All but its `collision`, which is in one of its files. A viewer's mesh has its `levelBytes` added to the grid's.
[[nodiscard]] Holding read_dossier(JsonView dossier);

/// A holding that will never be ready.
[[nodiscard]] Holding failed_holding(const Findings& refusals);

/// The compressed size of each level of a viewer's mesh, from its header.
[[nodiscard]] Json level_bytes_of(ByteView mesh);

[[nodiscard]] std::string path_of_asset(std::string_view id);

}  // namespace meshsmith::scene
