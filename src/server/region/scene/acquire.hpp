#pragma once

#include <mutex>

#include "meshsmith/prim.hpp"
#include "server/region/scene/grid_calls.hpp"
#include "server/region/scene/holding.hpp"
#include "server/storage/blob_folder.hpp"

/// Getting a holding's files onto the region's disk. Its failures are thrown as `storage::Outage`.
namespace meshsmith::scene {

/// Files by their SHA-256. All can be had again, so none is flushed, and each is checked when it is read.
class Shelf {
public:
    explicit Shelf(std::filesystem::path folder) : blobs_(std::move(folder)) {}

    [[nodiscard]] bool has(std::string_view checksum);
    /// Nothing if it is missing or damaged, and it then counts as missing.
    [[nodiscard]] std::optional<Bytes> get(std::string_view checksum);
    void put(std::string_view checksum, ByteView bytes);
    /// Removes those from before `cutoff` that are not wanted.
    void clear(const std::vector<std::string>& wanted, std::chrono::system_clock::time_point cutoff);

private:
    std::mutex writing_;
    storage::BlobFolder blobs_;
};

/// What the region is to hold: an upload, an upload's collision in a `mode`, or a prim's `shape` with any map.
struct Want {
    std::string asset;
    std::string mode;
    std::optional<PrimShape> shape;
};

/// A prim's is also the id of its glTF form.
[[nodiscard]] std::string key_of(const Want& want);

/// Nothing unless its collision is on the shelf. Another file that is missing is fetched when that is found.
[[nodiscard]] std::optional<Holding> load_holding(Shelf& shelf, JsonView dossier, const CollisionLimits& limits);

/// Nothing if the grid cannot give all of it just now.
[[nodiscard]] std::optional<Holding> fetch_holding(Shelf& shelf, GridCalls& grid, const Want& want,
                                                   const CollisionLimits& limits);

/// Its glTF form and collision, in the unit box.
[[nodiscard]] Holding make_prim_holding(Shelf& shelf, const Want& want, const Conversion& made,
                                        const CollisionLimits& limits);

/// `map` is a sculpt's texture.
[[nodiscard]] Result<Conversion> convert_unit_prim(const PrimShape& shape, ByteView map, const Policy& policy);

}  // namespace meshsmith::scene
