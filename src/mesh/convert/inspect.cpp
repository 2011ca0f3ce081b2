#include <algorithm>

#include "base/findings.hpp"
#include "base/text.hpp"
#include "mesh/formats/image/header.hpp"
#include "mesh/formats/image/j2c_codestream.hpp"
#include "mesh/formats/slmaterial/asset.hpp"
#include "mesh/formats/slmesh/cost.hpp"
#include "mesh/gate/gate.hpp"
#include "mesh/rig/viewer_skin.hpp"
#include "meshsmith/convert.hpp"

namespace meshsmith {
namespace {

Json placements_json(const gate::Glb& glb) {
    Json objects = Json::array();
    for (const gltf::Placement& placement : glb.placements) {
        const std::string_view role = placement.role == gltf::Role::proxy         ? "collision"
                                      : placement.role == gltf::Role::spare_level ? "unused"
                                                                                  : level_names[placement.level];
        objects.push_back(Json::object({{"name", std::string_view(name_of(glb.document, placement)).substr(0, 256)},
                                        {"role", role},
                                        {"triangles", glb.document.meshes[placement.mesh].triangles}}));
    }
    return objects;
}

Json images_json(const gltf::Document& document, const Policy& policy) {
    Json images = Json::array();
    for (std::size_t i = 0; i < document.images.size() && i <= policy.max_images; ++i) {
        const ByteView file = document.images[i].file;
        const PixelSize size = image::declared_size(file).value_or(PixelSize{});
        images.push_back(Json::object({{"type", image::media_type(file)},
                                       {"width", size.width},
                                       {"height", size.height},
                                       {"bytes", file.size()}}));
    }
    return images;
}

void describe(const gate::Glb& glb, const Policy& policy, Json& json) {
    const gltf::Document& document = glb.document;
    json["generator"] = document.generator;
    if (!glb.model.groups.empty()) {
        json["referenceExtent"] = glb.model.box.extent;
        json["referenceCenter"] = glb.model.box.center;
    }
    std::uint64_t triangles = 0;
    for (const gltf::Placement& placement : glb.placements)
        if (placement.role == gltf::Role::drawn && placement.level == 0)
            triangles += document.meshes[placement.mesh].triangles;
    json["triangles"] = triangles;
    json["nodes"] = document.nodes.size();
    json["skins"] = document.skins.size();
    json["animations"] = document.animations;
    json["extensions"] = Json::array();
    for (const gltf::ExtensionUse& use : document.extensions) json["extensions"].push_back(use.name);
    json["objects"] = placements_json(glb);
    json["materials"] = Json::array();
    for (const gltf::MaterialEntry& entry : document.materials)
        json["materials"].push_back(Json::object({{"name", entry.material.name},
                                                  {"textured", is_textured(entry.material)},
                                                  {"doubleSided", entry.material.double_sided}}));
    json["images"] = images_json(document, policy);
}

Json skin_json(const slmesh::Asset& asset) {
    rig::SharedSkeleton skeleton(std::array{&asset.skin});
    const ReferenceBox box = skeleton.add_mesh(asset).box;
    return Json::object({{"referenceExtent", box.extent},
                         {"referenceCenter", box.center},
                         {"overrides", rig::overridden_joints(asset.skin)},
                         {"pelvisOffset", static_cast<float>(skeleton.skin().pelvis_offset)},
                         {"lockScale", skeleton.skin().locks_scale}});
}

void describe(const slmesh::Asset& asset, Json& json) {
    json["lods"] = Json::object();
    for (std::size_t level = 0; level < level_count; ++level) {
        if (asset.levels[level].empty()) continue;
        std::size_t vertices = 0;
        for (const slmesh::Face& face : asset.levels[level]) vertices += face.positions.size();
        json["lods"][level_names[level]] = Json::object({{"faces", asset.levels[level].size()},
                                                         {"triangles", triangle_count(asset.levels[level])},
                                                         {"vertices", vertices},
                                                         {"bytes", asset.level_bytes[level]}});
    }
    const auto sized =
        std::ranges::find_if(asset.levels.front(), [](const slmesh::Face& face) { return !face.triangles.empty(); });
    if (sized != asset.levels.front().end()) json["normalizedScale"] = Vec3(sized->normalized_scale);
    json["physics"] = Json::object({{"boundingHullVertices", asset.bounding_hull.size()},
                                    {"hulls", asset.hulls.size()},
                                    {"triangles", triangle_count(asset.physics_mesh)}});
    json["joints"] = asset.skin.joint_names;
    if (rig::is_rigged(asset)) json["skin"] = skin_json(asset);
    // The asset does not record the size that it is used at.
    json["streamingCost"] = Json::array();
    for (const double side : {0.5, 5.0, 50.0})
        json["streamingCost"].push_back(Json::object(
            {{"cubeSide", side}, {"cost", thousandths(slmesh::streaming_cost(asset.level_bytes, DVec3(side)))}}));
}

void describe(const slmaterial::Asset& asset, Json& json) {
    const Material& material = asset.material;
    json["baseColor"] = material.colour;
    json["metallic"] = material.metallic;
    json["roughness"] = material.roughness;
    json["emissive"] = material.emissive;
    json["alphaMode"] = to_string(material.alpha_mode);
    json["alphaCutoff"] = material.alpha_cutoff;
    json["doubleSided"] = material.double_sided;
    json["textures"] = Json::object();
    for (const auto& [slot, name] : {std::pair{Slot::colour, "baseColor"},
                                     {Slot::normal, "normal"},
                                     {Slot::metal_rough, "metallicRoughness"},
                                     {Slot::emissive, "emissive"}}) {
        const std::optional<Map>& map = material.map(slot);
        if (!map) continue;
        json["textures"][name] = Json::object({{"id", asset.texture_ids[map->image]},
                                               {"offset", map->transform.offset},
                                               {"scale", map->transform.scale},
                                               {"rotation", map->transform.rotation}});
    }
}

void describe(const image::Codestream& stream, Json& json) {
    json["width"] = stream.size.width;
    json["height"] = stream.size.height;
    json["channels"] = stream.components;
    json["levels"] = stream.levels;
    json["layers"] = stream.layers;
    json["reversible"] = stream.lossless;
}

/// Adds a file's description to `json`. Returns false if the file is too broken to look into.
bool describe(ByteView file, gate::Format format, const Policy& policy, Json& json, Verdict& verdict) {
    switch (format) {
        case gate::Format::glb: {
            const auto glb = gate::admit_glb(file, {}, policy, verdict);
            if (glb) describe(*glb, policy, json);
            return glb.has_value();
        }
        case gate::Format::sl_mesh: describe(gate::admit_sl_mesh(file, policy, verdict), json); break;
        case gate::Format::sl_material: describe(slmaterial::read_asset(file, verdict), json); break;
        case gate::Format::j2c_texture:
            if (gate::admit_texture(file, policy, verdict)) describe(image::read_codestream(file), json);
    }
    return verdict.accepted();
}

}  // namespace

Result<std::string> inspect(ByteView file, const Policy& policy) {
    const auto format = gate::identify(file, policy);
    if (!format) return std::unexpected(format.error());
    Json json = Json::object({{"format", to_string(*format)}, {"bytes", file.size()}});
    Verdict verdict;
    if (!describe(file, *format, policy, json, verdict)) return std::unexpected(std::move(verdict));
    json.update(json_of(verdict));
    return json.pretty();
}

}  // namespace meshsmith
