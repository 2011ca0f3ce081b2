#include "meshsmith/assemble.hpp"

#include <deque>
#include <map>

#include "convert/pipelines.hpp"
#include "core/findings.hpp"
#include "core/hash.hpp"
#include "core/text.hpp"
#include "formats/gltf/writer.hpp"
#include "formats/image/codecs.hpp"
#include "formats/slmaterial/asset.hpp"
#include "formats/slmaterial/legacy.hpp"
#include "formats/slmesh/read_model.hpp"
#include "gate/gate.hpp"

namespace meshsmith {
namespace {

bool is_usable(const Pose& pose) {
    const glm::dquat& turn = pose.rotation;
    const auto is_modest = [](const DVec3& v) { return is_finite(v) && largest(glm::abs(v)) < 1e9; };
    return is_modest(pose.position) && is_modest(pose.scale) && largest(-pose.scale) < -1e-6 &&
           std::isnormal(length_squared(glm::dvec4(turn.x, turn.y, turn.z, turn.w)));
}

bool is_usable(const LegacyLook& look) {
    return is_finite(look.tint) && is_finite(Vec4(look.repeats, look.offset) * 1e20F) && std::isfinite(look.rotation);
}

class Assembler {
public:
    Assembler(const FindAsset& find, const Policy& policy) : find_(find), policy_(policy) {}

    void add(const MeshPrim& prim, std::size_t number) {
        const bool looks_usable =
            std::ranges::all_of(prim.faces, [](const FaceLook& face) { return is_usable(face.fallback); });
        if (!is_usable(prim.pose) || !looks_usable) {
            report(verdict_.refusals,
                   {.code = Code::invalid_option,
                    .message = "The prim's pose or faces are not finite, or its scale is not positive.",
                    .where = concat("prim ", number),
                    .remedy = "Correct the prim."});
            return;
        }
        const slmesh::Level& faces = mesh(prim.mesh);
        triangles_ += triangle_count(faces);
        if (triangles_ > policy_.max_triangles) return;
        const glm::dquat rotation = glm::normalize(prim.pose.rotation);
        for (std::size_t face = 0; face < faces.size(); ++face) {
            if (faces[face].triangles.empty()) continue;
            const Surface whole = slmesh::unpack(faces[face], prim.pose.scale);
            Surface& surface = model_.groups.front().levels.front().emplace_back(extracted(whole, whole.triangles));
            for (Vec3& position : surface.positions) position = prim.pose.position + rotation * DVec3(position);
            for (Vec3& normal : surface.normals) normal = rotation * DVec3(normal);
            dress(surface, face < prim.faces.size() ? prim.faces[face] : FaceLook{});
        }
    }

    Result<Assembly> finish() {
        if (triangles_ > policy_.max_triangles || (triangles_ == 0 && verdict_.accepted())) {
            report(verdict_.refusals,
                   {.code = triangles_ == 0 ? Code::no_triangles : Code::too_many_triangles,
                    .message = concat("The prims have ", counted(triangles_, "triangle"), "; there must be from 1 to ",
                                      grouped(policy_.max_triangles), "."),
                    .found = figure(triangles_),
                    .limit = figure(policy_.max_triangles),
                    .remedy = "Assemble another set of prims."});
        }
        if (!verdict_.accepted()) return std::unexpected(std::move(verdict_));
        return Assembly{.glb = gltf::write_glb(model_), .warnings = std::move(verdict_.warnings)};
    }

private:
    struct Texture {
        Index image = no_index;
        bool has_alpha = false;
    };

    /// Finds an asset and reads it. What is wrong is filed under its id, as refusals if it is
    /// `essential` and otherwise as warnings.
    template <typename Read>
    bool load(const std::string& id, bool essential, const Read& read) {
        Verdict found;
        const std::optional<Bytes> file = find_(id);
        if (!file) {
            report(found.refusals, {.code = Code::asset_missing,
                                    .message = "There is no such asset.",
                                    .remedy = "Upload it, or use another."});
        } else if (auto too_large = gate::check_file_size(file->size(), policy_)) {
            report(found.refusals, std::move(*too_large));
        } else {
            read(*file, found);
        }
        const auto file_under_id = [&](Findings& into, Finding finding) {
            finding.where = place(id, finding.where.empty() ? "asset" : finding.where);
            report(into, std::move(finding));
        };
        for (const Finding& refusal : found.refusals)
            file_under_id(essential ? verdict_.refusals : verdict_.warnings, refusal);
        for (const Finding& warning : found.warnings) file_under_id(verdict_.warnings, warning);
        return found.accepted();
    }

    const slmesh::Level& mesh(const std::string& id) {
        const auto [entry, is_new] = meshes_.try_emplace(id);
        if (is_new) {
            load(id, true, [&](ByteView file, Verdict& found) {
                const slmesh::Asset asset = gate::admit_sl_mesh(file, policy_, found);
                if (found.accepted()) entry->second = slmesh::highest_level(asset);
            });
        }
        return entry->second;
    }

    Texture texture(const std::string& id) {
        if (id.empty() || id == white_texture_id || id == null_id) return {};
        const auto [entry, is_new] = textures_.try_emplace(id);
        if (is_new) {
            load(id, false, [&](ByteView file, Verdict& found) {
                if (model_.images.size() >= policy_.max_images)
                    return report(found.refusals, {.code = Code::too_many_images,
                                                   .message = concat("Only ", counted(policy_.max_images, "texture"),
                                                                     " can be included."),
                                                   .limit = figure(policy_.max_images)});
                if (!gate::admit_texture(file, policy_, found)) return;
                const auto picture = decode_texture(file);
                if (!picture) return found.refusals.append_range(picture.error().refusals);
                const Bytes& png = pngs_.emplace_back(image::encode_png(*picture));
                entry->second = {.image = static_cast<Index>(model_.images.size()), .has_alpha = uses_alpha(*picture)};
                model_.images.push_back({.size = picture->size, .file = png});
            });
        }
        return entry->second;
    }

    Index add_material(Material material) {
        model_.materials.push_back(std::move(material));
        return static_cast<Index>(model_.materials.size() - 1);
    }

    /// `no_index` if it cannot be had.
    Index pbr_material(const std::string& id) {
        if (id.empty() || id == null_id) return no_index;
        const auto [entry, is_new] = materials_.try_emplace(id, no_index);
        slmaterial::Asset asset;
        if (!is_new ||
            !load(id, false, [&](ByteView file, Verdict& found) { asset = slmaterial::read_asset(file, found); }))
            return entry->second;
        for (std::optional<Map>& map : asset.material.maps) {
            if (map) map->image = texture(asset.texture_ids[map->image]).image;
            if (map && map->image == no_index) map.reset();
        }
        asset.material.name = id;
        return entry->second = add_material(std::move(asset.material));
    }

    Index legacy_material(const LegacyLook& look) {
        const auto [entry, is_new] =
            materials_.try_emplace(Json::array({look.texture, Json::vector(look.tint), look.fullbright}).compact());
        if (!is_new) return entry->second;
        const Texture found = texture(look.texture);
        Material material{.colour = glm::clamp(look.tint, 0.0F, 1.0F),
                          .metallic = 0,
                          .unlit = look.fullbright,
                          .alpha_mode = found.has_alpha || look.tint.a < 1 ? AlphaMode::blend : AlphaMode::opaque};
        for (int k = 0; k < 3; ++k) material.colour[k] = linear_from_srgb(material.colour[k]);
        if (found.image != no_index) material.map(Slot::colour) = {.image = found.image};
        return entry->second = add_material(std::move(material));
    }

    void dress(Surface& surface, const FaceLook& look) {
        surface.material = pbr_material(look.material);
        const bool legacy = surface.material == no_index;
        if (legacy) surface.material = legacy_material(look.fallback);
        // A viewer takes absent UVs as its own origin, and glTF wants them wherever there is a texture.
        if (is_textured(model_.materials[surface.material])) surface.uvs.resize(surface.positions.size(), Vec2(0, 1));
        // glTF's transform cannot express every legacy one, so it goes into the UVs, as it does in a viewer.
        if (legacy)
            for (Vec2& uv : surface.uvs) uv = slmaterial::legacy_uv(look.fallback, uv);
    }

    const FindAsset& find_;
    const Policy& policy_;
    Model model_{.groups = {LodGroup{}}};
    std::deque<Bytes> pngs_;  ///< What the model's images point at.
    Verdict verdict_;
    std::uint64_t triangles_ = 0;
    std::map<std::string, slmesh::Level> meshes_;
    std::map<std::string, Texture> textures_;
    std::map<std::string, Index> materials_;
};

}  // namespace

Result<Assembly> assemble_glb(std::span<const MeshPrim> prims, const FindAsset& find, const Policy& policy) {
    Assembler assembler(find, policy);
    for (std::size_t number = 0; number < prims.size(); ++number) assembler.add(prims[number], number);
    return assembler.finish();
}

}  // namespace meshsmith
