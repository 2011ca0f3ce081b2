#pragma once

#include "server/grid/store.hpp"

/// The tables `objects`, of which region holds each rezzed object, and `object_assets`, of what it is made of.
namespace meshsmith::grid {

struct ObjectRecord {
    std::string id;
    std::string owner;
    std::string region;       ///< Empty once the object is deleted.
    std::int64_t turn = 0;    ///< Rises whenever a crossing ends, whether or not the object moved.
    std::string destination;  ///< Empty unless the object is on offer to another region.
    JsonDocument offer;       ///< The object that is on offer, as the region that holds it describes it.
    std::string refusal;      ///< Why the last crossing did not happen.
};

[[nodiscard]] std::optional<ObjectRecord> find_object(Sql& sql, std::string_view id);
/// The same, and locks the row until the transaction ends.
[[nodiscard]] std::optional<ObjectRecord> lock_object(Sql& sql, std::string_view id);

/// False, with nothing changed, if an object has that id already.
[[nodiscard]] bool insert_object(Sql& sql, const ObjectRecord& object, const std::vector<std::string>& asset_ids);
void set_offer(Sql& sql, std::string_view id, std::string_view destination, JsonView offer);

/// Ends any offer, and starts the next turn with the object in this region. An empty region deletes the object.
void start_next_turn(Sql& sql, std::string_view id, std::string_view region, std::string_view refusal);

[[nodiscard]] std::vector<std::string> assets_of_object(Sql& sql, std::string_view id);

/// Whether an object in the region, or on offer to it, uses the asset.
[[nodiscard]] bool is_shown(Sql& sql, std::string_view asset_id, std::string_view region);

/// Tells each region that shows the asset, or the model that it is collision for, that its conversion has ended.
void notify_regions_showing(Sql& sql, std::string_view asset_id);

}  // namespace meshsmith::grid
