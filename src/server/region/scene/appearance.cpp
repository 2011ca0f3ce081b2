#include "server/region/scene/appearance.hpp"

#include "base/base64.hpp"
#include "base/findings.hpp"
#include "mesh/formats/slprim/extra_params.hpp"
#include "mesh/formats/slprim/mesh_shape.hpp"
#include "mesh/formats/slprim/texture_entry.hpp"
#include "mesh/prim/description.hpp"
#include "server/protocol/parts.hpp"

namespace meshsmith::scene {
namespace {

constexpr std::string_view halted_reason =
    "The region made this object static, because its contacts were slowing the whole simulation. Move it clear of "
    "others or give it simpler collision, and make it dynamic again.";

/// The collision mode that the owner chose, or else the one that every prim was made with.
std::string mode_of(const Entry& entry) {
    const Object& object = entry.record.object;
    if (object.mode) return std::string(to_string(*object.mode));
    std::set<std::string> modes;
    for (const Prim& prim : object.prims) {
        const SharedAsset asset = entry.asset_of(prim);
        modes.insert(!asset ? "" : asset->type == "sl-mesh" ? "authored" : asset->collision_report().policy);
    }
    return modes.size() == 1 && !modes.contains("") && !modes.contains("mixed") ? *modes.begin() : "default";
}

Json collision_json(const Entry& entry) {
    Json error;
    if (entry.build.readiness == Readiness::failed) {
        const Json refusals = json_of(entry.build.refusals);
        error = refusals.at(0);
        error["refusals"] = refusals;
    }
    return Json::object({{"mode", mode_of(entry)},
                         {"state", readiness_names.name_of(entry.build.readiness)},
                         {"error", error},
                         {"builds", entry.builds}});
}

Json id_or_null(const std::string& id) {
    return id.empty() ? Json() : Json(id);
}

/// The shape type of a viewer's prim that was made with the type `own`.
std::string shape_type_in(const Object& object, const std::string& own) {
    if (!object.mode) return own;
    if (object.mode == Collision::none) return "none";
    return object.mode == Collision::hull || object.mode == Collision::box ? "convex" : "prim";
}

/// Whether a part only draws further faces or fine detail of another, which collides for both in every mode.
bool only_draws(const std::vector<LinksetPart>& parts, std::size_t index) {
    if (index == 0 || parts[index].collision) return false;
    const Pose& own = parts[index].pose;
    const Pose& previous = parts[index - 1].pose;
    return parts[index].apart == "cost" || (own.position == previous.position && own.scale == previous.scale);
}

std::vector<ViewerPrim> viewer_prims_of_model(const Object& object, std::size_t prim, const Manifest& manifest) {
    const Pose& whole = object.prims[prim].placed.prim.pose;
    const DVec3 factor = protocol::resize_factor(manifest, whole.scale);
    const std::vector<LinksetPart>& parts = manifest.linkset.parts;
    std::map<std::size_t, std::string> roots{{0, object.id}};
    std::vector<ViewerPrim> prims;
    for (std::size_t index = 0; index < parts.size(); ++index) {
        const LinksetPart& part = parts[index];
        const std::string id = viewer_prim_id(object, prim, index);
        ViewerPrim viewed{.id = id,
                          .root_id = roots.try_emplace(part.linkset, id).first->second,
                          .index = {prim, index},
                          .name = part.name,
                          .pose = protocol::placed_in(whole, protocol::resized_part(part.pose, factor)),
                          .shape_type = only_draws(parts, index) ? "none" : shape_type_in(object, part.shape_type),
                          .mesh = part.mesh.id,
                          .faces = looks_of(part)};
        std::ranges::transform(part.levels, viewed.level_bytes.begin(), &LevelReport::bytes);
        for (const ManifestTexture& texture : manifest.textures) viewed.textures.push_back(texture.asset.id);
        prims.push_back(std::move(viewed));
    }
    return prims;
}

/// The id of the GLB to draw for a prim. It is empty until that is known.
std::string model_id_of(const Prim& prim, const SharedAsset& asset) {
    if (prim.shape) return key_of(spec_of(prim));
    if (!asset) return "";
    const bool is_unmade = asset->is_rigged || (asset->type == "glb" && asset->state != AssetState::ready);
    return asset->model_id.value_or(is_unmade ? "" : prim.placed.prim.mesh);
}

Json viewer_json(const Entry& entry, const ViewerPrim& viewed) {
    const Prim& prim = entry.record.object.prims[viewed.index.prim];
    const std::vector<FaceLook>& faces = viewed.faces;
    const slprim::Sculpt sculpt = prim.shape ? slprim::Sculpt{prim.placed.prim.mesh, prim.shape->sculpt_type}
                                             : slprim::Sculpt{.asset = viewed.mesh};
    // Without faces of its own, a viewer's upload is given as many as a mesh can have.
    const PrimShape shape = prim.shape.value_or(slprim::mesh_shape(faces.empty() ? 8 : faces.size()));
    std::set<std::string> materials;
    for (const FaceLook& face : faces) materials.insert(face.material);
    materials.erase("");
    return Json::object({{"id", viewed.id},
                         {"rootId", viewed.root_id},
                         {"name", viewed.name},
                         {"position", viewed.pose.position},
                         {"rotation", protocol::rotation_json(viewed.pose.rotation)},
                         {"scale", viewed.pose.scale},
                         {"meshId", id_or_null(viewed.mesh)},
                         {"materialIds", materials},
                         {"textureIds", viewed.textures},
                         {"shape", prim::json_of(shape)},
                         {"shapeType", viewed.shape_type},
                         {"collisionId", id_or_null(collision_of(entry, viewed).rendition_id)},
                         {"faceCount", faces.size()},
                         {"textureEntry", encode_base64(slprim::write_texture_entry(faces))},
                         {"extraParams", encode_base64(slprim::write_extra_params(sculpt, faces))}});
}

Json prim_json(const Entry& entry, std::size_t index) {
    const Prim& prim = entry.record.object.prims[index];
    const Pose& pose = prim.placed.prim.pose;
    Json viewer;
    std::vector<FaceLook> faces;
    for (const ViewerPrim& viewed : viewer_prims_of(entry, index)) {
        viewer.push_back(viewer_json(entry, viewed));
        faces.append_range(viewed.faces);
    }
    const std::string collision =
        index < entry.build.colliders.size() ? entry.build.colliders[index].rendition_id() : "";
    // What is drawn for a rigged asset, and so its box, can change with its conversion.
    const SharedAsset asset = entry.asset_of(prim);
    const bool rigged = asset && asset->is_rigged;
    const ReferenceBox& box = rigged ? asset->box : prim.box;
    return Json::object({{"name", prim.placed.name},
                         {"assetId", key_of(spec_of(prim))},
                         {"modelId", id_or_null(model_id_of(prim, asset))},
                         {"rigged", rigged},
                         // A viewer draws a rezzed mesh without its skin, which can turn or resize it.
                         {"applySkin", rigged && asset->type != "sl-mesh"},
                         {"position", pose.position},
                         {"rotation", protocol::rotation_json(pose.rotation)},
                         {"scale", pose.scale},
                         {"referenceExtent", box.extent},
                         {"referenceCenter", box.center},
                         {"faces", protocol::faces_json(faces.empty() ? prim.placed.prim.faces : faces)},
                         {"collisionId", id_or_null(collision)},
                         {"viewer", viewer}});
}

}  // namespace

std::vector<ViewerPrim> viewer_prims_of(const Entry& entry, std::size_t prim) {
    const Object& object = entry.record.object;
    const protocol::ObjectPrim& placed = object.prims[prim].placed;
    ViewerPrim viewed{.id = viewer_prim_id(object, prim, 0),
                      .root_id = object.id,
                      .index = {.prim = prim},
                      .name = placed.name,
                      .pose = placed.prim.pose,
                      .shape_type = shape_type_in(object, placed.shape_type)};
    if (object.prims[prim].shape) {
        if (!placed.prim.mesh.empty()) viewed.textures = {placed.prim.mesh};
        return {viewed};
    }
    const SharedAsset asset = entry.asset_of(object.prims[prim]);
    if (!asset) return {};
    if (asset->level_bytes.size() != level_count) return viewer_prims_of_model(object, prim, asset->manifest);

    // A viewer's upload is one mesh, and the prim has its faces.
    viewed.mesh = asset->id;
    viewed.faces = placed.prim.faces;
    std::ranges::copy(asset->level_bytes, viewed.level_bytes.begin());
    std::set<std::string> textures;
    for (const FaceLook& face : viewed.faces) textures.insert(face.fallback.texture);
    textures.erase(std::string(white_texture_id));
    viewed.textures.assign_range(textures);
    return {viewed};
}

PartCollision collision_of(const Entry& entry, const ViewerPrim& viewed) {
    const auto found = entry.build.parts.find(viewed.index);
    return found == entry.build.parts.end() ? PartCollision{} : found->second;
}

Json describe(const Entry& entry, const physics::BodyState& state) {
    const Object& object = entry.record.object;
    Json prims = Json::array();
    for (std::size_t index = 0; index < object.prims.size(); ++index) prims.push_back(prim_json(entry, index));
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
                         {"collision", collision_json(entry)},
                         {"handoffError", entry.crossing_refusal.empty() ? Json() : Json(entry.crossing_refusal)},
                         {"prims", prims}});
}

}  // namespace meshsmith::scene
