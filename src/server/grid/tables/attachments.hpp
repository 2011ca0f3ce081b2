#pragma once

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

[[nodiscard]] std::optional<AttachmentRow> find_attachment(Sql& sql, std::string_view item_id);

/// In the order that they were put on.
[[nodiscard]] std::vector<AttachmentRow> attachments_of(Sql& sql, std::string_view user);

/// Puts the item on after its owner's others. If it is worn already, it keeps its place among them.
void save_attachment(Sql& sql, std::string_view item_id, std::string_view point, const Json& pose);

/// False if the user does not wear the item.
[[nodiscard]] bool delete_attachment(Sql& sql, std::string_view item_id, std::string_view user);

/// Whether anyone wears the asset, alone or in a linkset. Everyone must then be able to draw it.
[[nodiscard]] bool is_worn(Sql& sql, std::string_view asset_id);

}  // namespace meshsmith::grid
