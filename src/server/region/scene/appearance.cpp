#include "server/region/scene/appearance.hpp"

#include "base/base64.hpp"
#include "mesh/formats/slprim/extra_params.hpp"
#include "mesh/formats/slprim/mesh_shape.hpp"
#include "mesh/formats/slprim/texture_entry.hpp"
#include "mesh/prim/description.hpp"

namespace meshsmith::scene {
namespace {

constexpr std::string_view halted_reason =
    "The region made this object static, because its contacts were slowing the whole simulation. Move it clear of "
    "others or give it simpler collision, and make it dynamic again.";

Library::Held own_holding(Scene& scene, const Entry& entry, const Prim& prim) {
    return scene.library.holding(entry.leases.at(key_of(own_want(prim))));
}

/// The one that was chosen, or else what every prim was made with.
std::string mode_of(Scene& scene, const Entry& entry) {
    const Object& object = entry.record.object;
    if (object.mode) return std::string(to_string(*object.mode));
    std::set<std::string> modes;
    for (const Prim& prim : object.prims) {
        const Library::Held held = own_holding(scene, entry, prim);
        modes.insert(!held ? "" : held->type == "sl-mesh" ? "authored" : held->collision_policy);
    }
    return modes.size() == 1 && !modes.contains("") ? *modes.begin() : "default";
}

Json collision_json(Scene& scene, const Entry& entry) {
    Json error;
    if (entry.build.readiness == Readiness::failed) {
        Json refusals = entry.build.refusals;
        error = refusals.at(0);
        error["refusals"] = refusals;
    }
    return Json::object({{"mode", mode_of(scene, entry)},
                         {"state", to_string(entry.build.readiness)},
                         {"error", error},
                         {"builds", entry.builds}});
}

Json viewer_json(Scene& scene, const Entry& entry, const ViewerPrim& viewed) {
    const Prim& prim = entry.record.object.prims[viewed.prim];
    const std::vector<FaceLook>& faces = viewed.part.faces;
    const slprim::Sculpt sculpt = prim.shape ? slprim::Sculpt{prim.placed.prim.mesh, prim.shape->sculpt_type}
                                             : slprim::Sculpt{.asset = viewed.part.mesh};
    // Without faces of its own, a viewer's upload is given as many as a mesh can have.
    const PrimShape shape = prim.shape.value_or(slprim::mesh_shape(faces.empty() ? 8 : faces.size()));
    std::set<std::string> materials;
    for (const FaceLook& face : faces) materials.insert(face.material);
    materials.erase("");
    return Json::object({{"id", viewed.id},
                         {"meshId", viewed.part.mesh.empty() ? Json() : Json(viewed.part.mesh)},
                         {"materialIds", materials},
                         {"textureIds", viewed.textures},
                         {"shape", prim::json_of(shape)},
                         {"shapeType", shape_type_of(scene, entry, viewed)},
                         {"textureEntry", encode_base64(slprim::write_texture_entry(faces))},
                         {"extraParams", encode_base64(slprim::write_extra_params(sculpt, faces))}});
}

Json prim_json(Scene& scene, const Entry& entry, std::size_t index) {
    const Prim& prim = entry.record.object.prims[index];
    const Pose& pose = prim.placed.prim.pose;
    Json viewer;
    std::vector<FaceLook> faces;
    for (const ViewerPrim& viewed : viewer_prims_of(scene, entry, index)) {
        viewer.push_back(viewer_json(scene, entry, viewed));
        faces.append_range(viewed.part.faces);
    }
    const bool has_collider = index < entry.build.colliders.size() && entry.build.colliders[index].holding;
    const std::string collision = has_collider && !prim.shape ? entry.build.colliders[index].holding->collision_id : "";
    // What is drawn for a rigged asset, and so its box, can change with its conversion.
    const Library::Held held = own_holding(scene, entry, prim);
    const bool rigged = held && held->is_rigged;
    const ReferenceBox& box = rigged ? held->box : prim.box;
    const std::string model = rigged ? held->model_id : held || prim.shape ? key_of(own_want(prim)) : "";
    return Json::object({{"name", prim.placed.name},
                         {"assetId", key_of(own_want(prim))},
                         {"modelId", model.empty() ? Json() : Json(model)},
                         {"rigged", rigged},
                         // A viewer draws a rezzed mesh without its skin, which can turn or resize it.
                         {"applySkin", rigged && held->type != "sl-mesh"},
                         {"position", pose.position},
                         {"rotation", protocol::rotation_json(pose.rotation)},
                         {"scale", pose.scale},
                         {"referenceExtent", box.extent},
                         {"referenceCenter", box.center},
                         {"faces", protocol::faces_json(faces.empty() ? prim.placed.prim.faces : faces)},
                         {"collisionId", collision.empty() ? Json() : Json(collision)},
                         {"viewer", viewer}});
}

}  // namespace

std::vector<ViewerPrim> viewer_prims_of(Scene& scene, const Entry& entry, std::size_t prim) {
    const Object& object = entry.record.object;
    const MeshPrim& placed = object.prims[prim].placed.prim;
    if (object.prims[prim].shape) {
        ViewerPrim viewed{.id = viewer_prim_id(object.id, prim, 0), .prim = prim};
        if (!placed.mesh.empty()) viewed.textures = {placed.mesh};
        return {viewed};
    }
    const Library::Held held = own_holding(scene, entry, object.prims[prim]);
    std::vector<ViewerPrim> prims;
    for (std::size_t part = 0; held && part < held->parts.size(); ++part)
        prims.push_back({.id = viewer_prim_id(object.id, prim, part),
                         .prim = prim,
                         .collides = part == 0,
                         .part = held->parts[part],
                         .textures = held->textures});
    if (prims.empty() || held->type != "sl-mesh") return prims;

    std::set<std::string> textures;
    for (const FaceLook& face : placed.faces) textures.insert(face.fallback.texture);
    textures.erase(std::string(white_texture_id));
    prims.front().part.faces = placed.faces;
    prims.front().textures.assign_range(textures);
    return prims;
}

std::string_view shape_type_of(Scene& scene, const Entry& entry, const ViewerPrim& viewed) {
    const Object& object = entry.record.object;
    const Prim& prim = object.prims[viewed.prim];
    if (!viewed.collides || object.mode == Collision::none) return "none";
    if (object.mode) return object.mode == Collision::hull || object.mode == Collision::box ? "convex" : "prim";
    const Library::Held held = own_holding(scene, entry, prim);
    if (!held || held->type != "glb") return prim.placed.shape_type;
    return held->collision_id.empty() ? "none" : held->is_one_hull ? "convex" : "prim";
}

Json describe(Scene& scene, const Entry& entry) {
    return describe(scene, entry, live_object(scene, entry).state);
}

Json describe(Scene& scene, const Entry& entry, const physics::BodyState& state) {
    const Object& object = entry.record.object;
    Json prims = Json::array();
    for (std::size_t index = 0; index < object.prims.size(); ++index) prims.push_back(prim_json(scene, entry, index));
    return Json::object({{"id", object.id},
                         {"owner", object.owner},
                         {"name", object.name},
                         {"description", object.description},
                         {"position", state.position},
                         {"rotation", protocol::rotation_json(state.rotation)},
                         {"scale", object.prims.front().placed.prim.pose.scale},
                         {"linearVelocity", state.linear_velocity},
                         {"angularVelocity", state.angular_velocity},
                         {"dynamic", object.motion == Motion::dynamic},
                         {"phantom", object.motion == Motion::phantom},
                         {"halted", object.is_halted ? Json(halted_reason) : Json()},
                         {"material", json_of(object.material)},
                         {"collision", collision_json(scene, entry)},
                         {"handoffError", entry.crossing_refusal.empty() ? Json() : Json(entry.crossing_refusal)},
                         {"prims", prims}});
}

}  // namespace meshsmith::scene
