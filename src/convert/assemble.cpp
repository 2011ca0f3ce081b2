#include "meshsmith/assemble.hpp"

#include <map>

#include "convert/assemble_faces.hpp"
#include "core/findings.hpp"
#include "core/text.hpp"
#include "formats/gltf/writer.hpp"
#include "formats/slmesh/read_model.hpp"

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

class Assembler {
public:
    Assembler(const FindAsset& find, const Policy& policy)
        : source_{.find = find, .missing = missing_asset, .policy = policy}, materials_(source_, verdict_.warnings) {}

    void add(const MeshPrim& prim, std::size_t number) {
        const bool looks_usable =
            std::ranges::all_of(prim.faces, [](const FaceLook& face) { return is_drawable(face.fallback); });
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
        if (triangles_ > source_.policy.max_triangles) return;
        for (std::size_t face = 0; face < faces.size(); ++face) {
            if (faces[face].triangles.empty()) continue;
            Surface& surface = surfaces_.emplace_back(placed_face(faces[face], prim.pose));
            materials_.dress(surface, face < prim.faces.size() ? prim.faces[face] : FaceLook{});
        }
    }

    Result<Assembly> finish() {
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
        return Assembly{.glb = gltf::write_glb(model), .warnings = std::move(verdict_.warnings)};
    }

private:
    const slmesh::Level& mesh(const std::string& id) {
        const auto [entry, is_new] = meshes_.try_emplace(id);
        if (is_new) entry->second = slmesh::highest_level(load_mesh(source_, id, verdict_.refusals, verdict_.warnings));
        return entry->second;
    }

    AssetSource source_;
    Verdict verdict_;
    FaceMaterials materials_;
    Surfaces surfaces_;
    std::uint64_t triangles_ = 0;
    std::map<std::string, slmesh::Level> meshes_;
};

}  // namespace

Result<Assembly> assemble_glb(std::span<const MeshPrim> prims, const FindAsset& find, const Policy& policy) {
    Assembler assembler(find, policy);
    for (std::size_t number = 0; number < prims.size(); ++number) assembler.add(prims[number], number);
    return assembler.finish();
}

}  // namespace meshsmith
