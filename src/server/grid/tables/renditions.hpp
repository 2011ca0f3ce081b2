#pragma once

#include <map>

#include "server/grid/tables/blobs.hpp"

/// The tables of what workers have made: `conversions`, `asset_renditions`, and the `mentions` that keep a rendition
/// from being collected.
namespace meshsmith::grid {

/// An asset's last conversion that worked, and any that has failed since. A document is absent if there is none.
struct StoredConversion {
    JsonDocument manifest;
    JsonDocument refusals;
};

[[nodiscard]] std::optional<StoredConversion> find_conversion(Sql& sql, std::string_view asset_id);

/// The rendition that a viewer gets under a model's own id. It never changes, since viewers cache by id.
[[nodiscard]] std::optional<std::string> first_mesh_id(Sql& sql, std::string_view asset_id);

struct NewRendition {
    std::string kind;
    std::string id;
    ByteView bytes;
};

/// Makes these the asset's current renditions. `blob_ids` gives the blob for each rendition's id.
void save_conversion(Sql& sql, std::string_view asset_id, std::string_view generator, JsonView manifest,
                     std::span<const NewRendition> renditions, const std::map<std::string, std::string>& blob_ids,
                     Time now);
void save_failure(Sql& sql, std::string_view asset_id, std::string_view generator, const Json& refusals);

struct FailedConversion {
    std::string asset_id;
    std::string generator;
    JsonDocument refusals;
};

[[nodiscard]] std::vector<FailedConversion> list_failures(Sql& sql, std::size_t limit);
[[nodiscard]] std::int64_t count_failures(Sql& sql);

/// Which generator made an asset's renditions, and which has failed on it since. Either may be empty.
struct AssetGenerators {
    std::string asset_id;
    std::string made_by;
    std::string failed_by;
};

[[nodiscard]] Pages<AssetGenerators> all_asset_generators(Sql& sql);

struct StoredRendition {
    std::string kind;
    std::string id;
    Blob blob;
};

/// In the order of their kinds, and within a kind as the worker gave them.
[[nodiscard]] std::vector<StoredRendition> current_renditions(Sql& sql, std::string_view asset_id);

/// Finds a copy whose file is there, whether it is current or superseded.
[[nodiscard]] std::optional<StoredRendition> find_rendition(Store& store, std::string_view id);

/// Whether each rendition of the asset's last conversion still has its row and its file.
[[nodiscard]] bool has_all_renditions(const Store& store, Sql& sql, std::string_view asset_id);

/// A few of the assets whose last conversion made this rendition.
[[nodiscard]] std::vector<std::string> assets_expecting(Sql& sql, std::string_view rendition_id);

/// An asset that has a current rendition in this blob. One whose last conversion worked is preferred.
[[nodiscard]] std::optional<AssetGenerators> find_current_user(Sql& sql, std::string_view blob_id);
[[nodiscard]] std::vector<std::string> superseded_renditions_in(Sql& sql, std::string_view blob_id);
void delete_renditions_in(Sql& sql, std::string_view blob_id);

/// Deletes a batch of the renditions that were superseded by `cutoff` and that nothing names. Returns how many.
[[nodiscard]] std::size_t delete_superseded_renditions(Sql& sql, Time cutoff);

void add_mentions(Sql& sql, std::string_view holder, const std::vector<std::string>& ids);

/// The ids of the textures that a viewer's material names.
[[nodiscard]] std::vector<std::string> textures_of(ByteView material);

}  // namespace meshsmith::grid
