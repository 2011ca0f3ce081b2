#include <algorithm>
#include <set>

#include "base/findings.hpp"
#include "base/text.hpp"
#include "mesh/formats/gltf/names.hpp"
#include "mesh/gate/glb_checks.hpp"
#include "mesh/parts/parts.hpp"

namespace meshsmith::gate {
namespace {

template <typename Test>
std::vector<std::string> primitives_where(const Glb& glb, const Test& test) {
    std::set<Index> meshes;
    for (const gltf::Placement& placement : glb.placements)
        if (placement.role == gltf::Role::drawn) meshes.insert(placement.mesh);
    std::vector<std::string> places;
    for (const Index mesh : meshes)
        for (std::size_t i = 0; i < glb.document.meshes[mesh].primitives.size(); ++i)
            if (test(glb.document.meshes[mesh].primitives[i]))
                places.push_back(place_of_primitive(glb.document, mesh, i));
    return places;
}

std::vector<std::string> nodes_with_role(const Glb& glb, gltf::Role role) {
    std::vector<std::string> places;
    for (const gltf::Placement& placement : glb.placements)
        if (placement.role == role)
            places.push_back(place(name_of(glb.document, placement), concat("/nodes/", placement.node)));
    return places;
}

void report_primitives(const Glb& glb, Findings& warnings) {
    using gltf::Mode;
    using gltf::Primitive;
    report_places(warnings, Code::primitive_skipped,
                  primitives_where(glb, [](const Primitive& p) { return !draws_triangles(p.mode); }),
                  "Points and lines are skipped: a viewer draws only triangles.",
                  "Turn them into meshes with some thickness.");
    report_places(
        warnings, Code::primitive_skipped,
        primitives_where(glb,
                         [](const Primitive& p) { return p.readable && draws_triangles(p.mode) && p.triangles == 0; }),
        "Primitives without positions, or without a whole triangle, are skipped.");
    report_places(warnings, Code::partial_triangle,
                  primitives_where(
                      glb,
                      [&](const Primitive& p) {
                          return p.mode == Mode::triangles && p.triangles > 0 &&
                                 glb.document.accessors[p.indices == no_index ? p.positions : p.indices].count % 3 != 0;
                      }),
                  "A list of triangles ends in part of one, which is skipped.");
    report_places(warnings, Code::morph_targets_ignored,
                  primitives_where(glb, [](const Primitive& p) { return !p.targets.empty(); }),
                  "A viewer has no shape keys, so the model keeps the shape that their weights in the file give it.",
                  "For another shape, set their weights before exporting.");
    report_places(warnings, Code::missing_uvs,
                  primitives_where(glb,
                                   [&](const Primitive& p) {
                                       return p.readable && p.triangles > 0 && p.uvs == no_index &&
                                              p.material != no_index &&
                                              is_textured(glb.document.materials[p.material].material);
                                   }),
                  "The mesh has a texture but no UVs, so the texture shows as one flat colour.",
                  "Unwrap the mesh, and export it with its UVs.");
}

/// One warning for all the vertex data and skins that a viewer does not get.
void report_unused_attributes(const Glb& glb, Findings& warnings) {
    std::vector<std::string> kinds;
    std::vector<std::string> places;
    const auto note = [&](std::string_view kind, const std::vector<std::string>& found) {
        if (!found.empty()) kinds.emplace_back(kind);
        places.append_range(found);
    };
    note("extra UV sets", primitives_where(glb, [](const gltf::Primitive& p) { return p.has_other_uv_sets; }));
    note("extra colour sets", primitives_where(glb, [](const gltf::Primitive& p) { return p.has_other_colour_sets; }));

    std::set<Index> used_skins;
    std::vector<std::string> unskinned;
    for (const gltf::Placement& placement : glb.hidden) used_skins.insert(glb.document.nodes[placement.node].skin);
    for (const gltf::Placement& placement : glb.placements) {
        const Index skin = glb.document.nodes[placement.node].skin;
        const bool has_weights = std::ranges::any_of(glb.document.meshes[placement.mesh].primitives,
                                                     [](const gltf::Primitive& p) { return !p.skinning.empty(); });
        used_skins.insert(skin);
        if (has_weights && skin == no_index) unskinned.push_back(place_of_node(glb.document, placement.node));
    }
    for (Index skin = 0; skin < glb.document.skins.size(); ++skin)
        if (!used_skins.contains(skin))
            unskinned.push_back(place(glb.document.skins[skin].name, concat("/skins/", skin)));
    note("skins or weights that bind no mesh to an armature", unskinned);

    std::set<std::string> seen;
    std::erase_if(places, [&](const std::string& where) { return !seen.insert(where).second; });
    report_places(warnings, Code::attribute_ignored, places,
                  concat("The file has ", listed(kinds), ", which are not used."),
                  unskinned.empty() ? "If a map should use one of them, say so in the material and export again."
                                    : "If the model should be rigged, bind it to its armature and export both.");
}

/// Names that look meant to mark levels or proxies, but are not where the rules look.
void report_names_without_effect(const Glb& glb, const NamingRules& naming, Findings& warnings) {
    struct Hints {
        Index parent = no_index;
        std::optional<int> level;
        bool proxy = false;
    };
    const auto hints_in = [&](const std::string& whole) {
        const std::string name = gltf::shortened(whole);
        return Hints{.level = gltf::hinted_level(name), .proxy = gltf::proxy_kind(name, naming).has_value()};
    };
    std::vector<Hints> nodes;
    nodes.reserve(glb.document.nodes.size());
    for (const gltf::Node& node : glb.document.nodes) nodes.push_back(hints_in(node.name));
    for (Index node = 0; node < nodes.size(); ++node)
        for (const Index child : glb.document.nodes[node].children) nodes[child].parent = node;

    std::set<int> levels_drawn_together;
    std::vector<std::string> levels;
    std::vector<std::string> proxies;
    for (const gltf::Placement& placement : glb.placements) {
        if (placement.role != gltf::Role::drawn || placement.authored.count() > 1) continue;
        Hints hints = hints_in(glb.document.meshes[placement.mesh].name);
        for (Index node = placement.node; node != no_index; node = nodes[node].parent) {
            hints.proxy |= nodes[node].proxy;
            if (!hints.level) hints.level = nodes[node].level;
        }
        if (hints.proxy && !placement.collides) proxies.push_back(place_of_node(glb.document, placement.node));
        if (hints.level) levels.push_back(place_of_node(glb.document, placement.node));
        if (hints.level) levels_drawn_together.insert(*hints.level);
    }
    report_places(warnings, Code::proxy_unused, proxies,
                  "These are drawn and are not collision proxies, although their meshes or parents are named as such.",
                  "Give the name to the object itself, or to an empty parent.");
    if (levels_drawn_together.size() > 1 ||
        (!levels.empty() && *levels_drawn_together.begin() >= std::ssize(naming.lod_suffixes)))
        report_places(
            warnings, Code::lod_ignored, levels,
            "These look like levels of detail, but their names do not follow the rule, so they are drawn at every "
            "level.",
            "Name the nodes that have the meshes alike, ending in _LOD0 to _LOD3.");
}

/// Some engines take a shape from the way that a modelling tool draws an empty node, which glTF does not record.
void report_empty_proxies(const Glb& glb, const NamingRules& naming, Findings& warnings) {
    std::vector<std::string> places;
    for (Index index = 0; index < glb.document.nodes.size(); ++index) {
        const gltf::Node& node = glb.document.nodes[index];
        const bool is_empty =
            node.mesh == no_index ? node.children.empty() : glb.document.meshes[node.mesh].triangles == 0;
        if (is_empty && gltf::proxy_kind(gltf::shortened(node.name), naming))
            places.push_back(place_of_node(glb.document, index));
    }
    report_places(warnings, Code::proxy_unused, places,
                  "These are named as collision proxies, but have no triangles to collide with.",
                  "Give each a mesh of the shape that is meant.");
}

std::string metres(const DVec3& size) {
    return concat(rounded(size.x), " x ", rounded(size.y), " x ", rounded(size.z), " m");
}

}  // namespace

void report_losses(const Glb& glb, const NamingRules& naming, Findings& warnings) {
    const gltf::Document& document = glb.document;
    report_primitives(glb, warnings);
    report_unused_attributes(glb, warnings);
    std::vector<std::string> hidden;
    hidden.reserve(glb.hidden.size());
    for (const gltf::Placement& placement : glb.hidden) hidden.push_back(place_of_node(document, placement.node));
    report_places(warnings, Code::hidden_nodes_ignored, hidden, "Objects that are hidden in the file are left out.",
                  "To keep a hidden object, show it before you export.");
    report_names_without_effect(glb, naming, warnings);
    if (const auto use = std::ranges::find(document.extensions, "KHR_materials_variants", &gltf::ExtensionUse::name);
        use != document.extensions.end())
        report(warnings, {.code = Code::effect_ignored,
                          .message = "A viewer has no material variants, and shows each face's default material.",
                          .where = use->pointer,
                          .found = use->name});
    report_empty_proxies(glb, naming, warnings);
    report_places(warnings, Code::lod_ignored, nodes_with_role(glb, gltf::Role::spare_level),
                  "A viewer has four levels of detail, so further ones are not used.");

    std::vector<std::string> materials;
    for (const gltf::MaterialEntry& entry : document.materials)
        if (entry.has_lower_levels) materials.push_back(place_of(entry.material));
    report_places(warnings, Code::lod_ignored, materials,
                  "A face keeps one material at every distance, so a material's own lower levels are not used.");

    if (document.scenes.size() > 1 && document.scene != no_index) {
        report(warnings,
               {.code = Code::other_scenes_ignored,
                .message = concat("The file has ", document.scenes.size(), " scenes, and only this one is converted."),
                .where = concat("/scenes/", document.scene),
                .remedy = "Export each scene as a file of its own."});
    }
    if (document.animations > 0) {
        report(warnings, {.code = Code::animation_ignored,
                          .message = concat("The file has ", counted(document.animations, "animation"),
                                            ". A viewer shows the model at rest."),
                          .where = "/animations"});
    }
}

void report_loose_bounds(const Model& model, Findings& warnings) {
    Box drawn;
    for (const Surface* surface : authored_surfaces(model, 0))
        for (const Vec3& position : surface->positions) drawn.add(position);
    if (drawn.empty() || glm::length(drawn.extent()) >= radius_of(model.box)) return;
    report(warnings,
           {.code = Code::loose_bounds,
            .message = concat("What is drawn measures ", metres(drawn.extent()),
                              ", but the box that sets its land impact and levels of detail is ",
                              metres(model.box.extent), "."),
            .found = largest(model.box.extent),
            .remedy = "Delete stray lines, points and oversized proxies, and export again with exact bounds."});
}

void report_clamped_scale(const Model& model, const Options& options, Findings& warnings) {
    const double longest = options.size.value_or(largest(model.box.extent));
    const DVec3 scale = parts::world_scale(model, options);
    if (largest(scale) > 0.999 * longest) return;
    const double limit = model.skin ? max_prim_scale : max_model_size;
    report(warnings, with_remedy({.code = Code::scale_clamped,
                                  .message = concat("The model is ", rounded(longest), " m long, and the limit is ",
                                                    rounded(limit), " m, so it will stand ", metres(scale), "."),
                                  .found = longest,
                                  .limit = limit},
                                 Remedy("Give its true longest side with ", Fix{"size"}, ".")));
}

}  // namespace meshsmith::gate
