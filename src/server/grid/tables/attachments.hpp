#pragma once

#include "base/text.hpp"
#include "server/grid/store.hpp"

/// The table `attachments`, of what users wear. An item is worn once at most, and its id is the attachment's.
namespace meshsmith::grid {

struct AttachmentRow {
    std::string item_id;
    std::string owner;
    std::string asset_id;
    std::string point;     ///< Empty for a rigged item that was given none.
    JsonDocument pose;     ///< `{position, rotation}`, in the point's frame.
    JsonDocument details;  ///< The item's.
};

inline constexpr std::string_view select_attachments =
    "SELECT a.item_id, a.owner, a.asset_id, a.point, a.pose, i.details FROM attachments a JOIN items i ON i.id = "
    "a.item_id ";

[[nodiscard]] inline std::optional<AttachmentRow> find_attachment(Sql& sql, std::string_view item_id) {
    return sql.one<AttachmentRow>(concat(select_attachments, "WHERE a.item_id = $1"), {item_id});
}

/// In the order that they were put on.
[[nodiscard]] inline std::vector<AttachmentRow> attachments_of(Sql& sql, std::string_view user) {
    return sql.all<AttachmentRow>(concat(select_attachments, "WHERE a.owner = $1 ORDER BY a.place"), {user});
}

/// Puts the item on after its owner's others. If it is worn already, it keeps its place among them.
inline void save_attachment(Sql& sql, std::string_view item_id, std::string_view point, const Json& pose) {
    sql.run(
        "INSERT INTO attachments (item_id, owner, asset_id, point, pose, place) "
        "SELECT id, owner, asset_id, $2, $3, (SELECT COALESCE(MAX(place), 0) + 1 FROM attachments WHERE owner = "
        "i.owner) "
        "FROM items i WHERE id = $1 ON CONFLICT (item_id) DO UPDATE SET point = $2, pose = $3",
        {item_id, point, pose.compact()});
}

/// False if the user does not wear the item.
[[nodiscard]] inline bool delete_attachment(Sql& sql, std::string_view item_id, std::string_view user) {
    return sql.has_rows("DELETE FROM attachments WHERE item_id = $1 AND owner = $2 RETURNING item_id", {item_id, user});
}

/// Whether anyone wears the asset, alone or in a linkset. Everyone must then be able to draw it.
[[nodiscard]] inline bool is_worn(Sql& sql, std::string_view asset_id) {
    return sql.has_rows(
        "SELECT 1 FROM attachments WHERE asset_id = $1 UNION ALL "
        "SELECT 1 FROM mentions m JOIN attachments a ON a.asset_id = m.holder WHERE m.named_id = $1 LIMIT 1",
        {asset_id});
}

}  // namespace meshsmith::grid
