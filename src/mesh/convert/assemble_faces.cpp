#include "mesh/convert/assemble_faces.hpp"

#include "base/findings.hpp"
#include "base/hash.hpp"
#include "base/text.hpp"
#include "mesh/formats/image/codecs.hpp"
#include "mesh/formats/slmaterial/asset.hpp"
#include "mesh/formats/slmaterial/legacy.hpp"
#include "mesh/formats/slmesh/read_model.hpp"
#include "mesh/gate/gate.hpp"

namespace meshsmith {
namespace {

/// Finds an asset and reads it. What is wrong is filed under its id.
template <typename Read>
bool load(const AssetSource& source, AssetKind kind, const std::string& id, Findings& faults, Findings& warnings,
          const Read& read) {
    Verdict found;
    const std::optional<Bytes> file = source.find(id);
    if (!file) {
        report(found.refusals, source.missing(kind, id));
    } else if (auto too_large = gate::check_file_size(file->size(), source.policy)) {
        report(found.refusals, std::move(*too_large));
    } else {
        read(*file, found);
    }
    const auto file_under_id = [&](Findings& into, Finding finding) {
        finding.where = place(id, finding.where.empty() ? "asset" : finding.where);
        report(into, std::move(finding));
    };
    for (const Finding& refusal : found.refusals) file_under_id(faults, refusal);
    for (const Finding& warning : found.warnings) file_under_id(warnings, warning);
    return found.accepted();
}

Surface turned_and_moved(const Surface& scaled, const Pose& pose) {
    const glm::dquat rotation = glm::normalize(pose.rotation);
    Surface surface = extracted(scaled, scaled.triangles);
    for (Vec3& position : surface.positions) position = pose.position + rotation * DVec3(position);
    for (Vec3& normal : surface.normals) normal = rotation * DVec3(normal);
    return surface;
}

}  // namespace

slmesh::Asset load_mesh(const AssetSource& source, const std::string& id, Findings& faults, Findings& warnings,
                        bool worn) {
    slmesh::Asset asset;
    const auto read = [&](ByteView file, Verdict& found) {
        asset = gate::admit_sl_mesh(file, source.policy, found, worn ? Rig::check : Rig::rest_pose);
    };
    if (!load(source, AssetKind::mesh, id, faults, warnings, read)) return {};
    return asset;
}

Surface placed_face(const slmesh::Face& face, const Pose& pose) {
    return turned_and_moved(slmesh::unpack(face, pose.scale), pose);
}

Surface placed_face(const PrimFace& face, const Pose& pose) {
    return placed_surface(
        {.positions = face.positions, .normals = face.normals, .uvs = face.uvs, .triangles = face.triangles}, pose);
}

Surface placed_surface(Surface surface, const Pose& pose) {
    for (Vec3& position : surface.positions) position = DVec3(position) * pose.scale;
    for (Vec3& normal : surface.normals) normal = glm::normalize(DVec3(normal) / pose.scale);
    return turned_and_moved(surface, pose);
}

Surface bound_face(const slmesh::Face& face, const rig::WornMesh& mesh) {
    Surface surface = rig::worn_face(face, mesh);
    for (Vec3& position : surface.positions) position = DVec3(position) + mesh.box.center;
    return surface;
}

bool is_drawable(const LegacyLook& look) {
    return is_finite(look.tint) && is_finite(Vec4(look.repeats, look.offset) * 1e20F) && std::isfinite(look.rotation);
}

FaceMaterials::Texture FaceMaterials::texture(const std::string& id) {
    if (id.empty() || id == white_texture_id || id == null_id) return {};
    const auto [entry, is_new] = textures_.try_emplace(id);
    if (!is_new) return entry->second;
    const Policy& policy = source_.policy;
    load(source_, AssetKind::texture, id, warnings_, warnings_, [&](ByteView file, Verdict& found) {
        if (images_.size() >= policy.max_images)
            return report(found.refusals,
                          {.code = Code::too_many_images,
                           .message = concat("Only ", counted(policy.max_images, "texture"), " can be included."),
                           .limit = figure(policy.max_images)});
        if (!gate::admit_texture(file, policy, found)) return;
        const auto picture = image::decode_texture(file);
        if (!picture) return found.refusals.append_range(picture.error().refusals);
        const Bytes& png = pngs_.emplace_back(image::encode_png(*picture));
        entry->second = {.image = static_cast<Index>(images_.size()), .has_alpha = uses_alpha(*picture)};
        images_.push_back({.size = picture->size, .file = png});
    });
    return entry->second;
}

Index FaceMaterials::add_material(Material material) {
    materials_.push_back(std::move(material));
    return static_cast<Index>(materials_.size() - 1);
}

Index FaceMaterials::pbr_material(const std::string& id) {
    if (id.empty() || id == null_id) return no_index;
    const auto [entry, is_new] = material_numbers_.try_emplace(id, no_index);
    slmaterial::Asset asset;
    const auto read = [&](ByteView file, Verdict& found) { asset = slmaterial::read_asset(file, found); };
    if (!is_new || !load(source_, AssetKind::material, id, warnings_, warnings_, read)) return entry->second;
    for (std::optional<Map>& map : asset.material.maps) {
        if (map) map->image = texture(asset.texture_ids[map->image]).image;
        if (map && map->image == no_index) map.reset();
    }
    asset.material.name = id;
    return entry->second = add_material(std::move(asset.material));
}

Index FaceMaterials::legacy_material(const LegacyLook& look, const std::string& normal_map) {
    const Json key = Json::array({look.texture, Json(look.tint), look.fullbright, normal_map,
                                  slmaterial::name_of(look.alpha), look.alpha_cutoff});
    const auto [entry, is_new] = material_numbers_.try_emplace(key.compact());
    if (!is_new) return entry->second;
    const Texture found = texture(look.texture);
    Material material{.colour = glm::clamp(look.tint, 0.0F, 1.0F),
                      .metallic = 0,
                      .unlit = look.fullbright,
                      .alpha_mode = found.has_alpha ? slmaterial::alpha_mode_of(look.alpha) : AlphaMode::opaque,
                      .alpha_cutoff = look.alpha_cutoff};
    if (look.tint.a < 1) material.alpha_mode = AlphaMode::blend;
    for (int k = 0; k < 3; ++k) material.colour[k] = linear_from_srgb(material.colour[k]);
    if (found.image != no_index) material.map(Slot::colour) = {.image = found.image};
    if (const Index normals = texture(normal_map).image; normals != no_index)
        material.map(Slot::normal) = {.image = normals};
    return entry->second = add_material(std::move(material));
}

void FaceMaterials::apply_look(Surface& surface, const FaceLook& look, const std::string& normal_map) {
    surface.material = pbr_material(look.material);
    const bool legacy = surface.material == no_index;
    if (legacy) surface.material = legacy_material(look.fallback, normal_map);
    // A viewer takes absent UVs as its own origin, and glTF wants them wherever there is a texture.
    if (is_textured(materials_[surface.material])) surface.uvs.resize(surface.positions.size(), Vec2(0, 1));
    // glTF's transform cannot express every legacy one, so it goes into the UVs, as it does in a viewer.
    if (legacy)
        for (Vec2& uv : surface.uvs) uv = slmaterial::legacy_uv(look.fallback, uv);
}

}  // namespace meshsmith
