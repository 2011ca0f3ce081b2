#include <list>

#include <glm/gtc/type_ptr.hpp>
#include <glm/matrix.hpp>

#include "import/reader/repair/extensions.hpp"
#include "import/reader/repair/graft.hpp"
#include "import/reader/repair/opening.hpp"
#include "import/reader/repair/packing.hpp"
#include "import/reader/repair/repair.hpp"
#include "import/reader/repair/steps.hpp"
#include "mesh/formats/gltf/names.hpp"
#include "mesh/formats/gltf/scene.hpp"

namespace meshsmith::import {
namespace repairs {
namespace {

constexpr std::string_view collision_suffix = "_PHYS";

/// A repaired GLB, both as JSON to edit and as the gate sees it.
struct PlacedAsset {
    Asset asset;
    gltf::Document document;
    std::vector<gltf::Placement> placements;
};

/// The result points into the GLB.
Result<PlacedAsset> open_placed(ByteView glb, SideFiles& side_files, const Policy& policy) {
    Verdict verdict;
    auto document = gltf::read_document(
        glb, {.bytes = policy.max_json_bytes, .depth = policy.max_json_depth, .list_length = policy.max_list_length},
        verdict);
    auto placements = document
                          ? gltf::place_meshes(*document, policy.naming,
                                               {.nodes = policy.max_nodes, .depth = policy.max_node_depth}, verdict)
                          : std::nullopt;
    if (!document || !placements || !verdict.accepted())
        return std::unexpected(Verdict{.refusals = std::move(verdict.refusals)});
    Result<OpenedAsset> opened = open_asset(glb, policy);
    if (!opened) return std::unexpected(std::move(opened.error()));
    return load_buffers(opened->asset, opened->binary_chunk, side_files).transform([&] {
        return PlacedAsset{std::move(opened->asset), std::move(*document), std::move(*placements)};
    });
}

/// The name of the object that a node stands for, without a level's or a proxy's suffix.
std::string object_name(std::string_view name, const NamingRules& naming) {
    if (lower_case(name).ends_with(lower_case(collision_suffix))) name.remove_suffix(collision_suffix.size());
    return gltf::parse_lod_name(name, naming).object;
}

DBox declared_bounds(const gltf::Document& document, const gltf::Placement& placement) {
    DBox bounds;
    for (const gltf::Primitive& primitive : document.meshes[placement.mesh].primitives) {
        const auto box =
            primitive.positions == no_index ? std::nullopt : document.accessors[primitive.positions].bounds;
        for (int corner = 0; box && corner < 8; ++corner)
            bounds.add(transformed(placement.to_region,
                                   glm::mix(box->low, box->high, glm::bvec3(corner & 1, corner & 2, corner & 4))));
    }
    return bounds;
}

/// Adds the objects of side files to a model, each named after the model's object that it stands for.
class SideLevels {
public:
    SideLevels(PlacedAsset& model, std::string_view stem, const NamingRules& naming, Findings& warnings)
        : model_(model), naming_(naming), warnings_(warnings) {
        std::set<std::string> taken;
        for (const gltf::Placement& placement : model.placements) {
            if (placement.role != gltf::Role::drawn || placement.level > 0) continue;
            has_own_levels_ |= placement.authored.count() > 1;
            const std::string name = object_name(name_of(model.document, placement), naming);
            // Levels are told by name, so each object needs one of its own.
            const bool is_distinct = !name.empty() && taken.insert(name).second;
            objects_.push_back(
                {.placement = &placement,
                 .name = name,
                 .new_name = is_distinct ? name : concat(name.empty() ? stem : name, " (", placement.node, ")")});
            for (const gltf::Primitive& primitive : model.document.meshes[placement.mesh].primitives) {
                const Index material = primitive.material;
                const std::string own = material == no_index ? "" : model.document.materials[material].material.name;
                materials_.try_emplace(own.empty() ? concat("/materials/", material) : own, material);
            }
        }
    }

    [[nodiscard]] bool has_own_levels() const { return has_own_levels_; }

    void add(const PlacedAsset& side, std::string_view suffix, std::string_view file) {
        const bool is_level = suffix != collision_suffix;
        std::vector<const gltf::Placement*> others;
        for (const gltf::Placement& placement : side.placements)
            if (placement.level == 0 &&
                (placement.role == gltf::Role::drawn || (!is_level && placement.role == gltf::Role::proxy)))
                others.push_back(&placement);
        const std::vector<std::size_t> matches = match(side.document, others);

        Graft graft(side.asset, model_.asset, materials_);
        std::map<std::size_t, std::vector<const gltf::Placement*>> stand_ins;
        for (std::size_t i = 0; i < others.size(); ++i) {
            const Index skin = side.document.nodes[others[i]->node].skin;
            const std::string name = in_quotes(name_of(side.document, *others[i]));
            if (is_level && matches[i] == no_index) {
                report(warnings_, {.code = Code::content_dropped,
                                   .message = concat(name, " in ", in_quotes(file),
                                                     " was left out, since the model has no object that it matches."),
                                   .remedy = concat("Give it the name of that object, followed by ", suffix, ".")});
            } else if (is_level && skin != no_index && !graft.copy_skin(skin)) {
                report(warnings_, {.code = Code::content_dropped,
                                   .message = concat(name, " in ", in_quotes(file),
                                                     " was left out, since the model lacks some of its joints."),
                                   .remedy = "Rig it to the model's own armature."});
            } else {
                stand_ins[matches[i]].push_back(others[i]);
            }
        }
        for (const auto& [object, pieces] : stand_ins) {
            const DVec3 shift = object == no_index ? DVec3(0) : shift_to(objects_[object], side.document, pieces, file);
            Json::array_t nodes;
            for (const gltf::Placement* piece : pieces) nodes.push_back(node_for(side, *piece, shift, graft, is_level));
            if (is_level) {
                add_level(objects_[object], std::move(nodes), suffix);
                continue;
            }
            for (std::size_t i = 0; i < pieces.size(); ++i) {
                const std::string& own = name_of(side.document, *pieces[i]);
                nodes[i]["name"] =
                    gltf::names_undrawn_proxy(own, naming_) ? own : concat(object_name(own, naming_), suffix);
                add_to_scene(std::move(nodes[i]));
            }
        }
        for (const std::string_view list : {"extensionsUsed", "extensionsRequired"})
            if (std::ranges::contains(side.asset.root()[list].items(), "KHR_mesh_quantization", &JsonView::text))
                model_.asset.json[list].push_back("KHR_mesh_quantization");
        refresh(model_.asset);
    }

private:
    struct Object {
        const gltf::Placement* placement = nullptr;
        std::string name;
        std::string new_name;
    };

    /// For each of `others`, the object that it stands for, or `no_index`. A viewer matches by name, or else in order.
    [[nodiscard]] std::vector<std::size_t> match(const gltf::Document& side,
                                                 std::span<const gltf::Placement* const> others) const {
        std::vector<std::size_t> matches(others.size(), objects_.size() == 1 ? 0 : std::size_t{no_index});
        if (objects_.size() == 1) return matches;
        std::multimap<std::string, std::size_t> by_name;
        Indices unmatched;
        for (std::size_t object = 0; object < objects_.size(); ++object) {
            by_name.emplace(objects_[object].name, object);
            unmatched.insert(object);
        }
        for (std::size_t i = 0; i < others.size(); ++i) {
            const std::string name = object_name(name_of(side, *others[i]), naming_);
            const auto found = by_name.lower_bound(name);
            if (found == by_name.end() || found->first != name) continue;
            matches[i] = by_name.extract(found).mapped();
            unmatched.erase(matches[i]);
        }
        for (std::size_t& object : matches)
            if (object == no_index && objects_.size() == others.size())
                object = unmatched.extract(unmatched.begin()).value();
        return matches;
    }

    /// A viewer ignores where a level is, so authors often lay them out side by side.
    DVec3 shift_to(const Object& object, const gltf::Document& side, std::span<const gltf::Placement* const> pieces,
                   std::string_view file) {
        const DBox home = declared_bounds(model_.document, *object.placement);
        DBox own;
        for (const gltf::Placement* piece : pieces) own.add(declared_bounds(side, *piece));
        const bool is_rigged = model_.document.nodes[object.placement->node].skin != no_index;
        if (is_rigged || home.empty() || own.empty() ||
            largest(glm::max(own.low - home.high, home.low - own.high)) <= 0.01 * largest(home.extent()))
            return DVec3(0);
        report(warnings_, {.code = Code::file_repaired,
                           .message = concat("The object in ", in_quotes(file), " lay apart from ",
                                             in_quotes(object.new_name), ", and was centred on it.")});
        return home.center() - own.center();
    }

    static Json node_for(const PlacedAsset& side, const gltf::Placement& placement, const DVec3& shift, Graft& graft,
                         bool is_drawn) {
        Json node = Json::object({{"mesh", graft.copy_mesh(placement.mesh, is_drawn)}});
        const gltf::Node& original = side.document.nodes[placement.node];
        if (original.weights) {
            const auto& primitives = side.document.meshes[placement.mesh].primitives;
            std::vector<float> weights(primitives.empty() ? 0 : primitives.front().targets.size());
            for (const auto& [target, weight] : *original.weights)
                if (target < weights.size()) weights[target] = weight;
            if (!weights.empty()) node["weights"] = weights;
        }
        if (const auto skin = original.skin == no_index ? std::nullopt : graft.copy_skin(original.skin))
            node["skin"] = *skin;
        const DMat4 world = glm::transpose(gltf::axis_map()) * translation(shift) * placement.to_region;
        if (world != DMat4(1)) node["matrix"] = std::vector(glm::value_ptr(world), glm::value_ptr(world) + 16);
        return node;
    }

    void add_level(const Object& object, Json::array_t nodes, std::string_view suffix) {
        Json& json = model_.asset.json;
        if (object.new_name != object.name) json["nodes"].at(object.placement->node)["name"] = object.new_name;
        Json level = Json::object();
        if (nodes.size() == 1) {
            level = std::move(nodes.front());
        } else {
            for (Json& node : nodes) level["children"].push_back(append(json["nodes"], std::move(node)));
        }
        level["name"] = concat(object.new_name, suffix);
        add_to_scene(std::move(level));
    }

    void add_to_scene(Json node) {
        const std::size_t index = append(model_.asset.json["nodes"], std::move(node));
        model_.asset.json["scenes"].at(model_.document.scene)["nodes"].push_back(index);
    }

    PlacedAsset& model_;
    const NamingRules& naming_;
    Findings& warnings_;
    std::vector<Object> objects_;
    std::map<std::string, std::size_t> materials_;
    bool has_own_levels_ = false;
};

}  // namespace
}  // namespace repairs

Result<Bytes> repair_with_side_levels(ByteView file, double unit, Up up, SideFiles& side_files, const Policy& policy,
                                      Findings& warnings) {
    using namespace repairs;
    Result<Bytes> glb = repair(file, unit, up, side_files, policy, warnings);
    if (!glb) return glb;
    std::string stem = side_files.model().stem().string();
    if (constexpr std::string_view high = "_lod3"; lower_case(stem).ends_with(high))
        stem.resize(stem.size() - high.size());
    std::vector<std::pair<std::string_view, SideFile>> found;
    for (const std::string_view suffix : {"_LOD2", "_LOD1", "_LOD0", "_PHYS"})
        if (auto side = side_files.beside(concat(stem, suffix, side_files.model().extension().string())))
            found.emplace_back(suffix, std::move(*side));
    if (found.empty()) return glb;
    Result<PlacedAsset> model = open_placed(*glb, side_files, policy);
    if (!model || model->placements.empty()) return glb;  // The gate says what is wrong with it.

    SideLevels levels(*model, valid_utf8(stem), policy.naming, warnings);
    std::list<PlacedAsset> sides;
    for (const auto& [suffix, side_file] : found) {
        const std::string name = side_file.path.filename().string();
        if (suffix != collision_suffix && levels.has_own_levels()) {
            report(warnings,
                   {.code = Code::content_dropped,
                    .message = concat(in_quotes(name), " was left out, since the model has its own levels.")});
            continue;
        }
        Findings own;
        Result<PlacedAsset> side =
            repair(side_file.bytes, unit, up, side_files, policy, own).and_then([&](Bytes bytes) {
                return open_placed(keep(model->asset, std::move(bytes)), side_files, policy);
            });
        for (Finding& finding : side ? own : side.error().refusals) finding.where = in_quotes(name);
        if (!side) {
            side.error().refusals.front().remedy =
                concat("Mend ", in_quotes(name), ", or move it away from the model.");
            return std::unexpected(std::move(side.error()));
        }
        for (Finding& warning : own) report(warnings, std::move(warning));
        levels.add(sides.emplace_back(std::move(*side)), suffix, name);
    }
    if (sides.empty()) return glb;
    sign(model->asset);
    declare_extensions(model->asset, {});
    return packed(model->asset);
}

}  // namespace meshsmith::import
