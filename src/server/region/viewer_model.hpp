#pragma once

#include "mesh/formats/llsd/value.hpp"
#include "server/protocol/object.hpp"

namespace meshsmith::region {

/// The physics shape types, by the numbers that a viewer has for them.
inline constexpr std::array<std::string_view, 3> shape_types{"prim", "none", "convex"};

/// A viewer's model, as the grid takes it.
struct ViewerModel {
    protocol::Object object;      ///< Its ids are references to the files.
    std::vector<ByteView> files;  ///< Every mesh, then each distinct texture. They point into the LLSD.
    std::size_t mesh_count = 0;
    std::vector<std::size_t> texture_entries;  ///< For each texture among the files, its index in `texture_list`.
};

/// Reads `asset_resources` and checks its prims, but not its files. The error is a sentence for the user.
[[nodiscard]] std::expected<ViewerModel, std::string> read_viewer_model(const llsd::Value& resources);

/// What the user knows a file as, to begin a sentence: `Mesh 2 ("Seat")`.
[[nodiscard]] std::string name_of_file(const ViewerModel& model, std::size_t file);

}  // namespace meshsmith::region
