#include "server/grid/attachments.hpp"

#include <utility>

#include "base/text.hpp"
#include "server/grid/figure.hpp"
#include "server/protocol/object.hpp"

namespace meshsmith::grid {
namespace {

using http::Response;
using protocol::AttachmentPoint;
using storage::Row;
using storage::Sql;

/// Where Second Life puts what has never been worn.
constexpr std::string_view default_point = "Right Hand";

struct Worn {
    std::string id;
    Json entry;
    JointOverrides overrides;
};

Response not_yours_to_wear() {
    return http::problem(403, "not_yours",
                         "The item belongs to another user. Only its owner may wear it or take it off.");
}

Worn worn_in(Vault& vault, std::string_view user, const Row& row) {
    const std::string& id = row[0];
    const AttachmentPoint* point = protocol::find_attachment_point(row[2]);
    Json pose = stored_json(row[3]);
    Json entry = Json::object({{"id", id},
                               {"itemId", id},
                               {"owner", user},
                               {"name", stored_json(row[4])["name"]},
                               {"assetId", row[1]},
                               {"point", point ? Json(point->joint.name) : Json()},
                               {"pointNumber", point ? Json(point->number) : Json()},
                               {"position", pose["position"]},
                               {"rotation", pose["rotation"]},
                               {"error", Json()}});
    Figure figure;
    try {
        figure = figure_of(vault, find_asset(vault.database, row[1]).value());
    } catch (const LostAsset&) {
        // The rest must still be drawn, and this one be found to be taken off.
        entry["error"] = "The grid's copy of this item is missing or damaged. Ask its operator to restore it.";
    }
    add_figure(entry, figure);
    return {.id = id, .entry = std::move(entry), .overrides = std::move(figure.overrides)};
}

/// An avatar has one skeleton, so of two meshes that put a joint in different places, one is drawn out of shape.
Json conflicts_of(const Worn& worn, std::span<const Worn> outfit) {
    Json conflicts = Json::array();
    for (const Worn& other : outfit) {
        Json::array_t joints;
        for (const auto& [joint, offset] : worn.overrides)
            if (const auto rival = other.overrides.find(joint);
                rival != other.overrides.end() && glm::distance(rival->second, offset) > rig::least_override)
                joints.emplace_back(joint);
        if (!joints.empty()) conflicts.push_back(Json::object({{"id", other.id}, {"joints", joints}}));
    }
    return conflicts;
}

std::vector<Worn> outfit_of(Vault& vault, std::string_view user) {
    std::vector<Worn> outfit;
    for (const Row& row :
         vault.database.run("SELECT a.item_id, a.asset_id, a.point, a.pose, i.details FROM attachments a JOIN items i "
                            "ON i.id = a.item_id WHERE a.owner = $1 ORDER BY a.place",
                            {user}))
        outfit.push_back(worn_in(vault, user, row));
    for (Worn& worn : outfit) worn.entry["conflicts"] = conflicts_of(worn, outfit);
    return outfit;
}

/// False if the user wears too many others.
bool put_on(Sql& sql, const Item& item, const protocol::Wearing& wearing, const Figure& figure) {
    // It locks the user's row, so that they put on one thing at a time.
    sql.run("UPDATE stored_bytes SET bytes = bytes WHERE owner = $1", {item.owner});
    const Row others = *sql.first("SELECT COUNT(*), MAX(place) FROM attachments WHERE owner = $1 AND item_id <> $2",
                                  {item.owner, wearing.item_id});
    if (std::cmp_greater_equal(others.number(0), protocol::max_attachments)) return false;

    const bool needs_point = figure.rigged_prims < figure.prims.size();
    std::string point(needs_point ? default_point : "");
    if (const auto worn = sql.first("SELECT point FROM attachments WHERE item_id = $1", {wearing.item_id}))
        point = (*worn)[0];
    if (wearing.point) point = wearing.point->joint.name;
    const Json pose = Json::object({{"position", wearing.position},
                                    {"rotation", protocol::rotation_json(wearing.rotation.value_or(figure.rotation))}});
    sql.run(
        "INSERT INTO attachments (item_id, owner, asset_id, point, pose, place) VALUES ($1, $2, $3, $4, $5, $6) "
        "ON CONFLICT (item_id) DO UPDATE SET point = excluded.point, pose = excluded.pose",
        {wearing.item_id, item.owner, item.asset_id, point, pose.compact(), others.number(1) + 1});
    return true;
}

}  // namespace

Response wear(Vault& vault, std::string_view user, const protocol::Wearing& wearing) {
    const std::optional<Item> item = find_item(vault.database, wearing.item_id);
    if (!item) return http::problem(404, "not_found", "There is no such item. Check its id.");
    if (item->owner != user) return not_yours_to_wear();
    const Figure figure = figure_of(vault, find_asset(vault.database, item->asset_id).value());
    if (figure.prims.empty())
        return http::problem(400, "invalid_request",
                             "The item is a texture or a material, which cannot be worn. Give a model's itemId.");

    bool has_room = false;
    vault.database.transact(storage::Lock::shared, [&](Sql& sql) { has_room = put_on(sql, *item, wearing, figure); });
    if (!has_room)
        return http::problem(409, "too_many_attachments",
                             concat("You wear ", counted(protocol::max_attachments, "item"),
                                    ", which is the limit. Take one off first."),
                             {{"limit", protocol::max_attachments}});
    for (const Worn& worn : outfit_of(vault, user))
        if (worn.id == wearing.item_id) return http::json_response(201, worn.entry);
    return http::problem(404, "not_found", "Another request took the item off as it was put on. Wear it again.");
}

Response take_off(Vault& vault, std::string_view user, std::string_view item_id) {
    Response response{.status = 204};
    vault.database.transact(storage::Lock::shared, [&](Sql& sql) {
        if (sql.first("DELETE FROM attachments WHERE item_id = $1 AND owner = $2 RETURNING item_id", {item_id, user}))
            return;
        response = sql.first("SELECT 1 FROM attachments WHERE item_id = $1", {item_id})
                       ? not_yours_to_wear()
                       : http::problem(404, "not_found", "You wear nothing of this id. List your attachments.");
    });
    return response;
}

Json worn_by(Vault& vault, std::string_view user) {
    Json entries = Json::array();
    for (Worn& worn : outfit_of(vault, user)) entries.push_back(std::move(worn.entry));
    return entries;
}

bool is_worn(Sql& sql, std::string_view asset_id) {
    return sql
        .first(
            "SELECT 1 FROM attachments WHERE asset_id = $1 UNION ALL "
            "SELECT 1 FROM mentions m JOIN attachments a ON a.asset_id = m.holder WHERE m.named_id = $1 LIMIT 1",
            {asset_id})
        .has_value();
}

}  // namespace meshsmith::grid
