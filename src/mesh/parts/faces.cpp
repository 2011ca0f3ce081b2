#include <map>

#include "base/findings.hpp"
#include "base/text.hpp"
#include "mesh/formats/slmesh/quantise.hpp"
#include "mesh/model/posing.hpp"
#include "mesh/parts/piece.hpp"

namespace meshsmith::parts {
namespace {

std::size_t prims_for_faces(std::size_t faces) {
    return (faces + slmesh::max_faces - 1) / slmesh::max_faces;
}

/// The most faces that each drawn material can need. Welding may save one, but that is part of the heavy work.
std::map<Index, std::size_t> faces_by_material(const Model& model) {
    struct Counts {
        PerLevel<std::size_t> vertices{};
        PerLevel<std::size_t> triangles{};
    };
    std::map<Index, Counts> counts;
    for (const LodGroup& group : model.groups) {
        for (std::size_t level = 0; level < level_count; ++level) {
            for (const Surface& surface : group.levels[group.authored[level] ? level : 0]) {
                counts[surface.material].vertices[level] += surface.positions.size();
                counts[surface.material].triangles[level] += surface.triangles.size();
            }
        }
    }
    std::map<Index, std::size_t> faces;
    for (const auto& [material, own] : counts)
        faces[material] = slmesh::most_faces_for(std::ranges::max(own.vertices), std::ranges::max(own.triangles));
    return faces;
}

}  // namespace

std::size_t most_prims_for(const Model& model) {
    std::size_t faces = 0;
    Index previous = no_index;
    for (const auto& [material, count] : faces_by_material(model)) {
        // Another set of joints starts another prim.
        if (previous != no_index && !model.joint_sets.empty() &&
            model.joint_sets[material] != model.joint_sets[previous])
            faces = prims_for_faces(faces) * slmesh::max_faces;
        faces += count;
        previous = material;
    }
    return prims_for_faces(faces);
}

void merge_look_alikes(Model& model, Findings& warnings) {
    if (!model.joint_sets.empty()) return;
    std::size_t faces = 0;
    std::map<Index, Index> first_with_look;
    std::map<Index, Index> replacements;
    for (const auto& [index, count] : faces_by_material(model)) {
        faces += count;
        const Material& material = model.materials[index];
        if (material.look == no_index || is_blank(material) || count > 1) continue;
        if (const auto [first, is_new] = first_with_look.try_emplace(material.look, index); !is_new)
            replacements[index] = first->second;
    }
    // Only as many are merged as it takes, and the last go first, so that the earlier faces keep their numbers.
    const std::size_t room = prims_for_faces(faces - replacements.size()) * slmesh::max_faces;
    if (faces <= room) return;
    while (replacements.size() > faces - room) replacements.erase(replacements.begin());

    Model merged{.groups = model.groups};
    for_each_surface(merged, [&](Surface& surface) {
        if (const auto found = replacements.find(surface.material); found != replacements.end())
            surface.material = found->second;
    });
    if (most_prims_for(merged) >= most_prims_for(model)) return;
    model.groups = std::move(merged.groups);

    const auto name = [&](Index index) {
        const Material& material = model.materials[index];
        return material.name.empty() ? place_of(material) : in_quotes(material.name);
    };
    std::map<Index, std::vector<std::string>> names;
    for (const auto& [index, first] : replacements) names[first].push_back(name(index));
    for (const auto& [first, others] : names) {
        report(
            warnings,
            with_remedy({.code = Code::materials_merged,
                         .message = concat("To save a prim, the face of ", name(first), " also draws ", listed(others),
                                           ", which ", others.size() > 1 ? "look" : "looks", " the same."),
                         .where = place_of(model.materials[first])},
                        Remedy("To texture them separately in the world, give them different colours, or use ",
                               Fix{"parts", "objects"}, ".")));
    }
}

}  // namespace meshsmith::parts
