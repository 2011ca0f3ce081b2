#pragma once

#include "mesh/formats/llsd/value.hpp"
#include "server/protocol/object.hpp"

namespace meshsmith::region {

/// A viewer's model, as the grid takes it.
struct Linkset {
    protocol::Object object;      ///< With file references for ids.
    std::vector<ByteView> files;  ///< Every mesh, then each distinct texture. They point into the LLSD.
    std::size_t mesh_count = 0;
    std::vector<std::size_t> texture_entries;  ///< For each texture among the files, its index in `texture_list`.
};

/// Reads `asset_resources` and checks its prims, but not its files. The error is a sentence for the user.
[[nodiscard]] std::expected<Linkset, std::string> read_linkset(const llsd::Value& resources);

/// What the user knows a file as, to begin a sentence: `Mesh 2 ("Seat")`.
[[nodiscard]] std::string name_of_file(const Linkset& linkset, std::size_t file);

}  // namespace meshsmith::region
