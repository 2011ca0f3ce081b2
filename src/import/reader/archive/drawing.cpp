#include "import/reader/archive/drawing.hpp"

#include "base/findings.hpp"
#include "base/text.hpp"
#include "import/reader/archive/proxies.hpp"
#include "import/reader/archive/scene_glb.hpp"
#include "mesh/formats/slmesh/read_model.hpp"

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

    Result<void> add(const ChosenObject& chosen, LookReader& looks) {
        // Bracketed, so that no name is taken for a level of detail's or a proxy's.
        DrawnObject drawn{.name = concat(chosen.number, " (", chosen.object.name, ")")};
        const std::string where = place(chosen.object.name, concat("object ", chosen.number));
        for (const Part& part : chosen.object.parts) {
            count_losses(part, losses_);
            if (!is_drawn(part)) continue;
            add_faces(drawn, is_mesh(part) ? mesh_faces(part) : prim_faces(part, where), looks.looks_of(part));
            if (auto within = check_limits(); !within) return within;
        }
        if (!drawn.surfaces.empty()) objects_.push_back(std::move(drawn));
        return {};
    }

    /// Proxies replace all of a model's collision, so they are kept only where they can tell the whole of it.
    void add_collision(std::span<const ChosenObject> objects) {
        std::uint64_t lost = 0;
        bool is_whole = objects.size() == 1;
        std::uint64_t triangles = triangles_;
        for (const ChosenObject& chosen : objects) {
            for (const Part& part : chosen.object.parts) {
                if (!is_drawn(part)) continue;
                if (is_mesh(part) || part.physics != opensim::PhysicsShape::prim) ++lost;
                if (!is_whole || part.physics == opensim::PhysicsShape::none) continue;
                std::vector<gltf::BareShape> shapes;
                if (part.extra.sculpt.type == slprim::mesh_sculpt_type)
                    shapes = proxies_of(part, mesh(part.extra.sculpt.asset), source_.policy.naming);
                for (const gltf::BareShape& shape : shapes) triangles += shape.triangles.size();
                proxies_.append_range(shapes);
                is_whole = !shapes.empty() && triangles <= source_.policy.max_triangles &&
                           proxies_.size() <= most_primitives() / 2;
            }
        }
        if (!is_whole) proxies_.clear();
        if (proxies_.empty() && lost > 0) losses_[Loss::physics_shape] = lost;
    }

    Result<Bytes> finish() {
        if (objects_.empty())
            return refused({.code = Code::no_triangles,
                            .message = "Nothing of the objects can be drawn. The warnings say what was left out.",
                            .remedy = "Choose others with --object, or save the archive again with its assets."});
        std::size_t primitives = 0;
        for (const DrawnObject& object : objects_) primitives += object.surfaces.size();
        if (primitives > most_primitives() && objects_.size() > 1) join_objects();
        Bytes glb = scene_glb(objects_, proxies_, materials_.materials(), materials_.images());
        if (glb.size() > source_.policy.max_file_bytes) return too_many_bytes();
        return glb;
    }

private:
    const slmesh::Asset& mesh(const std::string& id) {
        const auto [entry, is_new] = meshes_.try_emplace(id);
        if (is_new) {
            slmesh::Asset asset = load_mesh(source_, id, warnings_, warnings_);
            asset.levels = {slmesh::highest_level(asset)};
            entry->second = std::move(asset);
        }
        return entry->second;
    }

    Surfaces mesh_faces(const Part& part) {
        slmesh::Level level = mesh(part.extra.sculpt.asset).levels.front();
        apply_flags(level, part.extra.sculpt.type);
        Surfaces faces;
        for (const slmesh::Face& face : level) faces.push_back(placed_face(face, part.pose));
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
            for (const PrimFace& face : mesh->levels.front()) faces.push_back(placed_face(face, part.pose));
        return faces;
    }

    void warn_once(Finding finding, const std::string& where) {
        finding.where = where;
        if (said_.insert(where + finding.message).second) report(warnings_, std::move(finding));
    }

    void add_faces(DrawnObject& object, Surfaces faces, const PartLooks& looks) {
        for (std::size_t face = 0; face < std::min(faces.size(), looks.size()); ++face) {
            Surface& surface = faces[face];
            if (surface.triangles.empty()) continue;
            triangles_ += surface.triangles.size();
            for (const Loss loss : looks[face].losses) ++losses_[loss];
            materials_.apply_look(surface, looks[face].face, looks[face].finish);
            append(object.surfaces[surface.material], surface);
        }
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

    /// Each may have a node, four accessors and a kilobyte of JSON.
    [[nodiscard]] std::uint64_t most_primitives() const {
        const Policy& policy = source_.policy;
        return std::min(
            {policy.max_nodes, policy.max_primitives, policy.max_list_length / 5, policy.max_json_bytes / 2048});
    }

    void join_objects() {
        DrawnObject whole{.name = "Objects"};
        for (const DrawnObject& object : objects_)
            for (const auto& [material, surface] : object.surfaces) append(whole.surfaces[material], surface);
        losses_[Loss::object_name] = objects_.size();
        objects_ = {std::move(whole)};
    }

    AssetSource source_;
    FaceMaterials materials_;
    Losses& losses_;
    Findings& warnings_;
    std::set<std::string> said_;
    std::map<std::string, slmesh::Asset> meshes_;
    std::vector<DrawnObject> objects_;
    std::vector<gltf::BareShape> proxies_;
    std::uint64_t triangles_ = 0;
};

}  // namespace

Result<Bytes> draw(std::span<const ChosenObject> objects, LookReader& looks, const FindAsset& find,
                   const Policy& policy, Losses& losses, Findings& warnings) {
    Drawing drawing(find, policy, losses, warnings);
    for (const ChosenObject& chosen : objects)
        if (auto added = drawing.add(chosen, looks); !added) return std::unexpected(std::move(added.error()));
    drawing.add_collision(objects);
    return drawing.finish();
}

}  // namespace meshsmith::archive
