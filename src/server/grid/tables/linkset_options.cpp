#include "server/grid/tables/linkset_options.hpp"

#include <algorithm>

// A migration must do the same in every later release, so this edits JSON and uses none of today's types or defaults.
namespace meshsmith::grid {
namespace {

/// An asset's own options, with what is known of the upload that it is, or that it is collision for.
struct AssetBeforeLinksets {
    std::string id;
    std::string type;
    JsonDocument options;
    std::string upload_type;
    JsonDocument upload_info;
    JsonDocument manifest;  ///< Absent if it has never been converted.
};

bool is_longer_than(const AssetBeforeLinksets& asset, double longest) {
    const JsonView info = asset.upload_info.root;
    // A rigged model is still made to fit one prim.
    return asset.upload_type == "glb" && info["rigged"].boolean() != true &&
           std::ranges::any_of(info["referenceExtent"].items(),
                               [&](const JsonView& side) { return side.number().value_or(0) > longest; });
}

Json options_for_linksets(const AssetBeforeLinksets& asset) {
    Json options = asset.options.root.copy();
    const auto fill_in = [&](const char* key, Json value) {
        if (options[key].is_null()) options[key] = std::move(value);
    };
    fill_in("collision", "hulls");
    fill_in("lodPixels", 2.0);
    fill_in("rig", "check");
    // A long model was squashed into one prim. It stays one with OpenSimulator's larger prims, where making it smaller
    // would shrink its doorways until they were not found.
    const bool was_squashed = !asset.options.root["size"].number() && is_longer_than(asset, 64);
    fill_in("target", was_squashed ? "opensimulator" : "second-life");
    fill_in("parts", "one");
    fill_in("mergeFaces", true);
    if (is_longer_than(asset, 256)) fill_in("size", 256.0);
    // Its proxies were all of its collision. With any other value, the objects that have none would gain some.
    if (asset.type == "glb" && asset.manifest.root["collision"]["policy"].text() == "authored")
        options["collision"] = "none";
    return options;
}

}  // namespace

void record_linkset_options(storage::Sql& sql) {
    const char* select =
        "SELECT a.id, a.type, a.options, u.type, u.facts, c.manifest FROM assets a "
        "JOIN assets u ON u.id = COALESCE(a.source_id, a.id) LEFT JOIN conversions c ON c.asset_id = a.id "
        "WHERE a.id > $1 ORDER BY a.id";
    for (const AssetBeforeLinksets& asset : sql.pages<AssetBeforeLinksets>(select) | std::views::join)
        if (!asset.options.root["parts"].exists())
            sql.run("UPDATE assets SET options = $2 WHERE id = $1", {asset.id, options_for_linksets(asset).compact()});
}

}  // namespace meshsmith::grid
