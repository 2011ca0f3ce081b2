#include "server/grid/figure.hpp"

#include "base/bytes.hpp"
#include "server/grid/renditions.hpp"
#include "server/protocol/fields.hpp"
#include "server/protocol/object.hpp"

namespace meshsmith::grid {
namespace {

struct DrawnMesh {
    Drawing drawing;
    bool rigged = false;
};

void add_prim(Figure& figure, Json prim, const DrawnMesh& mesh) {
    prim["modelId"] = mesh.drawing.id.empty() ? Json() : Json(mesh.drawing.id);
    prim["referenceExtent"] = mesh.drawing.box.extent;
    prim["referenceCenter"] = mesh.drawing.box.center;
    prim["rigged"] = mesh.rigged;
    figure.prims.push_back(std::move(prim));
    figure.rigged_prims += mesh.rigged ? 1 : 0;
}

/// A model is one prim, however many parts a viewer needs for it. Its faces are known once it is converted.
Figure figure_of_model(Vault& vault, const Asset& asset) {
    const JsonDocument facts = parse_json(asset.facts).value();
    const JsonDocument manifest = manifest_of(vault, asset.id);
    const Drawing drawing = drawing_of(asset.id, facts.root, manifest.root);
    Json faces = Json::array();
    for (const JsonView& part : manifest.root["parts"].items())
        for (const JsonView& face : part["faces"].items()) faces.push_back(face.copy());

    Figure figure{.overrides = overrides_in(facts.root)};
    if (const JsonView rig = facts.root["rig"]; rig.is_object())
        figure.rig = Json::object({{"mode", rig["mode"].copy()}, {"outcome", rig["outcome"].copy()}});
    add_prim(figure,
             Json::object({{"assetId", asset.id},
                           {"position", DVec3(0)},
                           {"rotation", protocol::rotation_json(figure.rotation)},
                           {"scale", drawing.scale},
                           {"faces", faces}}),
             {.drawing = drawing, .rigged = is_rigged(facts.root)});
    return figure;
}

Figure figure_of_linkset(Vault& vault, const Asset& asset) {
    const JsonDocument object = parse_json(text_of(read_canonical(vault, asset))).value();
    Figure figure{.rotation = protocol::Fields(object.root).rotation("rotation").value()};
    std::map<std::string, DrawnMesh> meshes;
    // Where overrides disagree, a viewer takes those of the greatest id.
    for (const storage::Row& row :
         vault.database.run("SELECT a.id, a.facts FROM mentions m JOIN assets a ON a.id = m.named_id "
                            "WHERE m.holder = $1 AND a.type = 'sl-mesh' ORDER BY a.id DESC",
                            {asset.id})) {
        const JsonDocument facts = parse_json(row[1]).value();
        const bool rigged = is_rigged(facts.root);
        const JsonDocument manifest = rigged ? manifest_of(vault, row[0]) : JsonDocument{};
        meshes[row[0]] = {.drawing = drawing_of(row[0], facts.root, manifest.root), .rigged = rigged};
        figure.overrides.merge(overrides_in(facts.root));
    }
    for (const JsonView& prim : object.root["prims"].items())
        add_prim(figure, prim.copy(), meshes.at(std::string(prim["assetId"].text().value())));
    return figure;
}

}  // namespace

Figure figure_of(Vault& vault, const Asset& asset) {
    if (asset.type == "glb") return figure_of_model(vault, asset);
    return asset.type == "object" ? figure_of_linkset(vault, asset) : Figure{};
}

void add_figure(Json& json, const Figure& figure) {
    json["rigged"] = figure.rigged_prims > 0;
    json["rig"] = figure.rig;
    json["jointOverrides"] = json_of(figure.overrides);
    json["prims"] = figure.prims;
}

JsonDocument manifest_of(Vault& vault, std::string_view asset_id) {
    return parse_json(progress_of(vault, asset_id).manifest).value_or(JsonDocument{});
}

}  // namespace meshsmith::grid
