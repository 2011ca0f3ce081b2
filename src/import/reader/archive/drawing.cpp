#include "import/reader/archive/drawing.hpp"

#include <ranges>

#include "base/findings.hpp"
#include "base/text.hpp"
#include "import/reader/archive/proxies.hpp"
#include "import/reader/archive/scene.hpp"
#include "mesh/formats/gltf/container.hpp"
#include "mesh/formats/slmesh/read_model.hpp"
#include "mesh/rig/skeleton.hpp"
#include "mesh/rig/viewer_skin.hpp"

namespace meshsmith::archive {
namespace {

using opensim::Part;

constexpr std::uint8_t inverted_flag = 64;
constexpr std::uint8_t mirrored_flag = 128;

constexpr std::string_view save_with_assets = "Save the archive again, without --noassets, on a grid that has it.";

Finding missing_asset(AssetKind kind, const std::string& id) {
    if (id == slprim::plywood_texture_id)
        return {.code = Code::texture_missing,
                .message = "The archive does not hold the default plywood texture, so its faces have only their tint.",
                .found = id};
    return {.code = kind == AssetKind::texture ? Code::texture_missing : Code::asset_missing,
            .message = kind == AssetKind::mesh ? "The archive does not hold this mesh, so its prims are left out."
                       : kind == AssetKind::material
                           ? "The archive does not hold this material, so its faces have their plain textures."
                           : "The archive does not hold this texture, so its faces do without.",
            .found = id,
            .remedy = std::string(save_with_assets)};
}

/// A viewer applies a sculpt's flags to a mesh too.
void apply_flags(slmesh::Level& level, std::uint8_t sculpt_type) {
    const bool inverted = (sculpt_type & inverted_flag) != 0;
    const bool mirrored = (sculpt_type & mirrored_flag) != 0;
    for (slmesh::Face& face : level) {
        if (mirrored) {
            face.position_domain.low.x *= -1;
            face.position_domain.high.x *= -1;
        }
        for (slmesh::Packed3& normal : face.normals)
            for (std::size_t k = 0; k < 3; ++k)
                if (inverted != (mirrored && k == 0)) normal[k] = static_cast<std::uint16_t>(65535 - normal[k]);
        if (inverted != mirrored)
            for (slmesh::Packed3& triangle : face.triangles) std::swap(triangle[1], triangle[2]);
    }
}

void mirror(TriangleMesh& mesh) {
    for (Vec3& position : mesh.positions) position.x = -position.x;
    for (Triangle& triangle : mesh.triangles) std::swap(triangle[1], triangle[2]);
}

std::unexpected<Verdict> over_limit(Code code, std::string_view things, std::uint64_t limit) {
    return refused({.code = code,
                    .message = concat("The objects have more than the limit of ", grouped(limit), " ", things, "."),
                    .limit = figure(limit),
                    .remedy = std::string(choose_fewer)});
}

class Drawing {
public:
    Drawing(const FindAsset& find, const Policy& policy, Losses& losses, Findings& warnings)
        : source_{.find = find, .missing = missing_asset, .policy = policy},
          materials_(source_, warnings),
          losses_(losses),
          warnings_(warnings) {}

    Result<void> add(const ChosenObject& chosen, bool is_alone, LookReader& looks) {
        const opensim::Object& object = chosen.object;
        const bool is_rigged = is_wearable(object);
        scene_.provenance.objects.push_back({.number = chosen.number, .name = object.name, .is_rigged = is_rigged});
        if (is_rigged && is_alone) put_on(object);
        const std::string where = place(object.name, concat("object ", chosen.number));
        bool starts_linkset = true;
        for (const Part& part : object.parts) {
            starts_linkset |= part.is_root;
            count_losses(part, losses_);
            if (!is_drawn(part)) continue;
            ScenePrim prim = prim_of(part, where);
            prim.object = chosen.number;
            if (!apply_looks(prim.faces, looks.looks_of(part))) continue;
            if (auto within = check_limits(); !within) return within;
            if (std::exchange(starts_linkset, false)) scene_.linksets.emplace_back();
            scene_.linksets.back().push_back(std::move(prim));
        }
        return {};
    }

    Result<Bytes> finish(const std::optional<DVec3>& origin) {
        if (scene_.linksets.empty())
            return refused({.code = Code::no_triangles,
                            .message = "Nothing of the objects can be drawn. The warnings say what was left out.",
                            .remedy = "Choose others with --object, or save the archive again with its assets."});
        scene_.materials = materials_.materials();
        scene_.images = materials_.images();
        scene_.provenance.origin = origin;
        if (skeleton_) {
            scene_.skin = skeleton_->skin();
            // Only the root can be without a rig, so the last prim still has the place that it stood in.
            if (origin) scene_.provenance.origin = *origin + scene_.linksets.back().back().pose.position;
        }
        std::optional<Bytes> glb = glb_within_limits();
        for (const auto simplify : {&Drawing::drop_proxies, &Drawing::join_prims, &Drawing::join_linksets}) {
            if (glb || skeleton_) break;
            (this->*simplify)();
            glb = glb_within_limits();
        }
        // The gate will say which limit it is over.
        if (!glb) glb = scene_glb(scene_, source_.policy.naming);
        if (glb->size() > source_.policy.max_file_bytes) return too_many_bytes();
        return std::move(*glb);
    }

private:
    const slmesh::Asset& mesh(const std::string& id) {
        const auto [entry, is_new] = meshes_.try_emplace(id);
        if (is_new) {
            slmesh::Asset asset = load_mesh(source_, id, warnings_, warnings_, true);
            asset.levels = {slmesh::highest_level(asset)};
            if (!asset.skin.joint_names.empty() && rig::is_rigged(asset)) rigged_.insert(id);
            entry->second = std::move(asset);
        }
        return entry->second;
    }

    bool has_rig(const Part& part) {
        if (!is_drawn(part) || !is_mesh(part)) return false;
        mesh(part.extra.sculpt.asset);
        return rigged_.contains(part.extra.sculpt.asset);
    }

    /// Whether an object is rigged meshes, with at most the small plain root that such clothes often have.
    bool is_wearable(const opensim::Object& object) {
        constexpr double largest_plain_root = 1;
        const auto is_rigged = [&](const Part& part) { return has_rig(part); };
        const Part& root = object.parts.front();
        return (has_rig(root) || (object.parts.size() > 1 && largest(root.pose.scale) <= largest_plain_root)) &&
               std::ranges::all_of(object.parts | std::views::drop(1), is_rigged);
    }

    void put_on(const opensim::Object& object) {
        // In order of id, since a viewer lets the greatest win.
        std::vector<const slmesh::SkinBlock*> skins;
        for (const Part& part : object.parts)
            if (has_rig(part)) worn_.try_emplace(part.extra.sculpt.asset);
        skins.reserve(worn_.size());
        for (const auto& [id, worn] : worn_) skins.push_back(&mesh(id).skin);
        rig::SharedSkeleton& skeleton = skeleton_.emplace(skins);
        for (auto& [id, worn] : worn_) worn = skeleton.add_mesh(mesh(id));
    }

    ScenePrim prim_of(const Part& part, const std::string& where) {
        ScenePrim prim{.name = part.name, .pose = part.pose, .collides = part.physics != opensim::PhysicsShape::none};
        const std::string& asset = part.extra.sculpt.asset;
        if (skeleton_ && has_rig(part)) {
            for (const slmesh::Face& face : mesh(asset).levels.front())
                prim.faces.push_back(bound_face(face, worn_.at(asset)));
            return prim;
        }
        if (has_rig(part)) ++losses_[Loss::rig];
        // What has no weights follows the pelvis.
        if (skeleton_) prim.pose.position = rig::bento()[rig::pelvis].position;
        prim.faces = is_mesh(part) ? mesh_faces(part) : prim_faces(part, where);
        prim.proxies = is_mesh(part) ? proxies_of(mesh(asset), part.physics) : proxies_of(prim.faces, part.physics);
        if (is_mesh(part) && (part.extra.sculpt.type & mirrored_flag) != 0)
            for (Proxy& proxy : prim.proxies) mirror(proxy.mesh);
        prim.collides = !prim.proxies.empty();
        for (const Proxy& proxy : prim.proxies) proxy_triangles_ += proxy.mesh.triangles.size();
        // They will all be dropped, so there is no need to hold more.
        if (proxy_triangles_ > source_.policy.max_triangles) prim.proxies.clear();
        return prim;
    }

    Surfaces mesh_faces(const Part& part) {
        slmesh::Level level = mesh(part.extra.sculpt.asset).levels.front();
        apply_flags(level, part.extra.sculpt.type);
        Surfaces faces;
        for (const slmesh::Face& face : level) faces.push_back(placed_face(face, {}));
        return faces;
    }

    Surfaces prim_faces(const Part& part, const std::string& where) {
        const slprim::Sculpt& sculpt = part.extra.sculpt;
        PrimShape shape = part.shape;
        shape.sculpt_type = sculpt.type;
        if (!sculpt.asset.empty()) shape.sculpt_map = source_.find(sculpt.asset).value_or(Bytes());
        if (!sculpt.asset.empty() && shape.sculpt_map.empty()) {
            warn_once({.code = Code::asset_missing,
                       .message = "The archive does not hold a sculpt map, so its prims are left out.",
                       .found = sculpt.asset,
                       .remedy = std::string(save_with_assets)},
                      place(sculpt.asset, "asset"));
            return {};
        }
        const Result<PrimMesh> mesh = prim_mesh(shape, source_.policy);
        for (Finding finding : mesh ? mesh->warnings : mesh.error().refusals) {
            if (!mesh) finding.message += " The prim is left out.";
            warn_once(std::move(finding), where);
        }
        Surfaces faces;
        if (mesh)
            for (const PrimFace& face : mesh->levels.front()) faces.push_back(placed_face(face, {}));
        return faces;
    }

    void warn_once(Finding finding, const std::string& where) {
        finding.where = where;
        if (said_.insert(where + finding.message).second) report(warnings_, std::move(finding));
    }

    /// Gives the faces their materials, and says whether any of them draws something.
    bool apply_looks(Surfaces& faces, const PartLooks& looks) {
        const std::uint64_t before = triangles_;
        faces.resize(std::min(faces.size(), looks.size()));
        for (const auto& [surface, look] : std::views::zip(faces, looks)) {
            if (surface.triangles.empty()) continue;
            triangles_ += surface.triangles.size();
            for (const Loss loss : look.losses) ++losses_[loss];
            materials_.apply_look(surface, look.face, look.normal_map);
        }
        return triangles_ > before;
    }

    [[nodiscard]] std::unexpected<Verdict> too_many_bytes() const {
        return over_limit(Code::file_too_large, "bytes as a GLB", source_.policy.max_file_bytes);
    }

    Result<void> check_limits() {
        const Policy& policy = source_.policy;
        if (triangles_ > policy.max_triangles)
            return over_limit(Code::too_many_triangles, "triangles", policy.max_triangles);
        if (materials_.materials().size() > policy.max_materials)
            return over_limit(Code::too_many_materials, "materials", policy.max_materials);
        if (std::erase_if(warnings_, [](const Finding& warning) { return warning.code == Code::too_many_images; }) > 0)
            return over_limit(Code::too_many_images, "textures", policy.max_images);
        std::uint64_t image_bytes = 0;
        for (const Image& image : materials_.images()) image_bytes += image.file.size();
        if (image_bytes > policy.max_file_bytes) return too_many_bytes();
        return {};
    }

    /// The GLB, unless it would have more nodes, primitives, triangles or JSON than the policy allows.
    [[nodiscard]] std::optional<Bytes> glb_within_limits() const {
        const Policy& policy = source_.policy;
        std::uint64_t nodes = scene_.linksets.size();
        std::uint64_t primitives = 0;
        for (const ScenePrim& prim : scene_.linksets | std::views::join) {
            nodes += 1 + std::max<std::size_t>(prim.proxies.size(), prim.collides ? 0 : 1);
            primitives += prim.faces.size() + prim.proxies.size();
        }
        constexpr std::uint64_t accessors_of_a_primitive = 4;
        if (nodes > std::min(policy.max_nodes, policy.max_list_length) ||
            primitives > std::min(policy.max_primitives, policy.max_list_length / (accessors_of_a_primitive + 1)) ||
            triangles_ + proxy_triangles_ > policy.max_triangles)
            return std::nullopt;
        Bytes glb = scene_glb(are_joined_ ? scene_ : with_face_numbers(scene_, policy.max_materials), policy.naming);
        if (gltf::split_glb(glb).value().json.size() > policy.max_json_bytes) return std::nullopt;
        return glb;
    }

    void drop_proxies() {
        proxy_triangles_ = 0;
        for (ScenePrim& prim : scene_.linksets | std::views::join) {
            if (prim.collides) ++losses_[Loss::physics_shape];
            prim.proxies.clear();
        }
    }

    void join_prims() {
        are_joined_ = true;
        for (SceneLinkset& linkset : scene_.linksets) {
            losses_[Loss::prim] += linkset.size();
            linkset = {joined_prims(linkset)};
        }
    }

    void join_linksets() {
        const SceneLinkset prims(std::from_range, scene_.linksets | std::views::join | std::views::as_rvalue);
        losses_[Loss::object_name] = prims.size();
        scene_.linksets = {{joined_prims(prims)}};
    }

    AssetSource source_;
    FaceMaterials materials_;
    Losses& losses_;
    Findings& warnings_;
    std::set<std::string> said_;
    std::map<std::string, slmesh::Asset> meshes_;
    std::set<std::string> rigged_;                 ///< The ids of the meshes that have a rig.
    std::optional<rig::SharedSkeleton> skeleton_;  ///< There is one if the only object is rigged.
    std::map<std::string, rig::WornMesh> worn_;
    Scene scene_;
    bool are_joined_ = false;
    std::uint64_t triangles_ = 0;
    std::uint64_t proxy_triangles_ = 0;
};

}  // namespace

Result<Bytes> draw(std::span<const ChosenObject> objects, const std::optional<DVec3>& origin, LookReader& looks,
                   const FindAsset& find, const Policy& policy, Losses& losses, Findings& warnings) {
    Drawing drawing(find, policy, losses, warnings);
    for (const ChosenObject& chosen : objects)
        if (auto added = drawing.add(chosen, objects.size() == 1, looks); !added)
            return std::unexpected(std::move(added.error()));
    return drawing.finish(origin);
}

}  // namespace meshsmith::archive
