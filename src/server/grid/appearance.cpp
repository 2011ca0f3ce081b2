#include "server/grid/appearance.hpp"

#include <ranges>

#include "base/bytes.hpp"
#include "server/grid/conversions.hpp"
#include "server/protocol/fields.hpp"
#include "server/protocol/object.hpp"

namespace meshsmith::grid {
namespace {

void add_prim(Appearance& appearance, Json prim, const DrawnModel& model) {
    prim["modelId"] = model.id;
    prim["referenceExtent"] = model.size.box.extent;
    prim["referenceCenter"] = model.size.box.center;
    prim["rigged"] = model.is_rigged;
    appearance.prims.push_back(std::move(prim));
    appearance.rigged_prims += model.is_rigged ? 1 : 0;
}

/// A model is one prim, however many parts a viewer needs for it. Its faces are known once it is converted.
Appearance appearance_of_model(Store& store, const Asset& asset) {
    const UploadInfo info = read_upload_info(asset.info.root);
    const JsonDocument manifest = check_conversion(store, asset.id).manifest;
    const DrawnModel model = drawn_model(asset.id, info, manifest.root);
    Appearance appearance{.rig = info.rig, .overrides = info.overrides};
    Json prim = Json::object({{"assetId", asset.id},
                              {"position", DVec3(0)},
                              {"rotation", protocol::rotation_json(appearance.rotation)},
                              {"scale", model.size.scale},
                              {"faces", Json::array()}});
    for (const JsonView& part : manifest.root["parts"].items())
        for (const JsonView& face : part["faces"].items()) prim["faces"].push_back(face.copy());
    add_prim(appearance, std::move(prim), model);
    return appearance;
}

Appearance appearance_of_linkset(Store& store, const Asset& asset) {
    const JsonDocument object = parse_json(text_of(read_canonical(store, asset))).value();
    Appearance appearance{.rotation = protocol::Fields(object.root).rotation("rotation").value()};
    std::map<std::string, DrawnModel> meshes;
    // Where overrides disagree, a viewer takes those of the greatest id.
    for (const Asset& mesh : assets_in_linkset(store.database, asset.id) | std::views::reverse) {
        if (mesh.type != "sl-mesh") continue;
        UploadInfo info = read_upload_info(mesh.info.root);
        meshes[mesh.id] = drawn_model(store, mesh.id, info);
        appearance.overrides.merge(info.overrides);
    }
    for (const JsonView& prim : object.root["prims"].items())
        add_prim(appearance, prim.copy(), meshes.at(std::string(prim["assetId"].text().value())));
    return appearance;
}

}  // namespace

DrawnModel drawn_model(std::string_view asset_id, const UploadInfo& info, JsonView manifest) {
    if (!info.is_rigged) return {std::string(asset_id), info.size, false};
    const Manifest converted = read_manifest(manifest);
    return {info.is_reposed ? converted.model.transform([](const FileRef& file) { return file.id; })
                            : std::string(asset_id),
            converted.size.value_or(info.size), true};
}

DrawnModel drawn_model(Store& store, std::string_view asset_id, const UploadInfo& info) {
    return drawn_model(asset_id, info, info.is_rigged ? check_conversion(store, asset_id).manifest.root : JsonView{});
}

Appearance appearance_of(Store& store, const Asset& asset) {
    if (asset.type == "glb") return appearance_of_model(store, asset);
    return asset.type == "object" ? appearance_of_linkset(store, asset) : Appearance{};
}

Json json_of(const Appearance& appearance) {
    const auto& rig = appearance.rig;
    return Json::object({{"rigged", appearance.rigged_prims > 0},
                         {"rig", rig ? Json::object({{"mode", rig->mode}, {"outcome", rig->outcome}}) : Json()},
                         {"jointOverrides", json_of(appearance.overrides)},
                         {"prims", appearance.prims}});
}

}  // namespace meshsmith::grid
