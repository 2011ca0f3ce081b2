#include "meshsmith/assemble.hpp"

#include <map>

#include "base/findings.hpp"
#include "base/text.hpp"
#include "mesh/convert/assemble_faces.hpp"
#include "mesh/formats/gltf/writer.hpp"
#include "mesh/formats/slmesh/read_model.hpp"
#include "mesh/rig/viewer_skin.hpp"

namespace meshsmith {
namespace {

bool is_usable(const Pose& pose) {
    const glm::dquat& turn = pose.rotation;
    const auto is_modest = [](const DVec3& v) { return is_finite(v) && largest(glm::abs(v)) < 1e9; };
    return is_modest(pose.position) && is_modest(pose.scale) && largest(-pose.scale) < -1e-6 &&
           std::isnormal(length_squared(glm::dvec4(turn.x, turn.y, turn.z, turn.w)));
}

Finding missing_asset(AssetKind, const std::string&) {
    return {.code = Code::asset_missing, .message = "There is no such asset.", .remedy = "Upload it, or use another."};
}

constexpr std::size_t most_gltf_joints = 65536;

struct Mesh {
    slmesh::Asset asset;  ///< Only the highest level and the skin are kept.
    bool is_rigged = false;
    rig::WornMesh worn;
};

class Assembler {
public:
    Assembler(const FindAsset& find, const Policy& policy)
        : source_{.find = find, .missing = missing_asset, .policy = policy}, materials_(source_, verdict_.warnings) {}

    /// Makes the prims that are added afterwards skinned. False if some mesh is not rigged.
    bool wear(std::span<const MeshPrim> prims) {
        if (!std::ranges::all_of(prims, [&](const MeshPrim& prim) { return mesh(prim.mesh, true).is_rigged; }))
            return false;
        // In order of id, since a viewer lets the greatest win.
        std::vector<const slmesh::SkinBlock*> skins;
        skins.reserve(meshes_.size());
        for (const auto& [id, mesh] : meshes_) skins.push_back(&mesh.asset.skin);
        skeleton_.emplace(skins);
        for (auto& [id, mesh] : meshes_) mesh.worn = skeleton_->add_mesh(mesh.asset);
        if (const std::size_t joints = skeleton_->skin().joints.size(); joints > most_gltf_joints)
            report(verdict_.refusals, {.code = Code::too_many_joints,
                                       .message = concat("The meshes bind their joints in ", grouped(joints), " ways."),
                                       .found = figure(joints),
                                       .limit = figure(most_gltf_joints),
                                       .remedy = "Assemble fewer prims."});
        return true;
    }

    void add(const MeshPrim& prim, std::size_t number) {
        const bool looks_usable =
            std::ranges::all_of(prim.faces, [](const FaceLook& face) { return is_drawable(face.fallback); });
        if ((!skeleton_ && !is_usable(prim.pose)) || !looks_usable) {
            report(verdict_.refusals,
                   {.code = Code::invalid_option,
                    .message = "The prim's pose or faces are not finite, or its scale is not positive.",
                    .where = concat("prim ", number),
                    .remedy = "Correct the prim."});
            return;
        }
        const Mesh& found = mesh(prim.mesh, false);
        const slmesh::Level& faces = found.asset.levels.front();
        triangles_ += triangle_count(faces);
        if (triangles_ > source_.policy.max_triangles) return;
        for (std::size_t face = 0; face < faces.size(); ++face) {
            if (faces[face].triangles.empty()) continue;
            Surface& surface = surfaces_.emplace_back(skeleton_ ? bound_face(faces[face], found.worn)
                                                                : placed_face(faces[face], prim.pose));
            materials_.apply_look(surface, face < prim.faces.size() ? prim.faces[face] : FaceLook{});
        }
    }

    /// Adds every prim, and writes the GLB.
    Result<Assembly> run(std::span<const MeshPrim> prims) {
        for (std::size_t number = 0; number < prims.size(); ++number) add(prims[number], number);
        if (triangles_ > source_.policy.max_triangles || (triangles_ == 0 && verdict_.accepted())) {
            report(verdict_.refusals,
                   {.code = triangles_ == 0 ? Code::no_triangles : Code::too_many_triangles,
                    .message = concat("The prims have ", counted(triangles_, "triangle"), "; there must be from 1 to ",
                                      grouped(source_.policy.max_triangles), "."),
                    .found = figure(triangles_),
                    .limit = figure(source_.policy.max_triangles),
                    .remedy = "Assemble another set of prims."});
        }
        if (!verdict_.accepted()) return std::unexpected(std::move(verdict_));
        Model model{.materials = materials_.materials(), .images = materials_.images(), .groups = {LodGroup{}}};
        model.groups.front().levels.front() = std::move(surfaces_);
        if (skeleton_) model.skin = skeleton_->skin();
        return Assembly{.glb = gltf::write_glb(model), .warnings = std::move(verdict_.warnings)};
    }

private:
    const Mesh& mesh(const std::string& id, bool worn) {
        const auto [entry, is_new] = meshes_.try_emplace(id);
        if (!is_new) return entry->second;
        const slmesh::Asset asset = load_mesh(source_, id, verdict_.refusals, verdict_.warnings, worn);
        return entry->second = {.asset = {.levels = {slmesh::highest_level(asset)}, .skin = asset.skin},
                                .is_rigged = worn && rig::is_rigged(asset)};
    }

    AssetSource source_;
    Verdict verdict_;
    FaceMaterials materials_;
    Surfaces surfaces_;
    std::uint64_t triangles_ = 0;
    std::map<std::string, Mesh> meshes_;
    std::optional<rig::SharedSkeleton> skeleton_;
};

}  // namespace

Result<Assembly> assemble_glb(std::span<const MeshPrim> prims, const FindAsset& find, const Policy& policy) {
    return Assembler(find, policy).run(prims);
}

Result<Assembly> assemble_worn_glb(std::span<const MeshPrim> prims, const FindAsset& find, const Policy& policy) {
    // Each asset is asked for once, even if the meshes must be read again as still ones.
    std::map<std::string, std::optional<Bytes>, std::less<>> meshes;
    for (const MeshPrim& prim : prims)
        if (!meshes.contains(prim.mesh)) meshes[prim.mesh] = find(prim.mesh);
    const FindAsset find_once = [&](std::string_view id) {
        const auto known = meshes.find(id);
        return known == meshes.end() ? find(id) : known->second;
    };
    Assembler assembler(find_once, policy);
    return assembler.wear(prims) ? assembler.run(prims) : assemble_glb(prims, find_once, policy);
}

}  // namespace meshsmith
